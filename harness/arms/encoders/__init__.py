"""Sentence encoders: their files, how they are run, and the vectors that they have made."""
