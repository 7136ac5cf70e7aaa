"""Estimated reads: how far off was the billing, and is the estimation rule wrong?"""
