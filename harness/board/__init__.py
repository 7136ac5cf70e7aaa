"""The board: a local web page over a project's corpora and run records."""
