"""Logs as tools export them, read as ordinary tables."""
