"""Packs and keys, from the files and tables that people have."""
