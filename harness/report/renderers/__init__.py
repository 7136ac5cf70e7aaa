"""Blocks, drawn in each medium."""
