"""The analysis as markdown. A section is a function that yields blocks, and may yield none."""
