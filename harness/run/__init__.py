"""One evaluation. pytest, `evaluate`, the command and the board all call it."""
