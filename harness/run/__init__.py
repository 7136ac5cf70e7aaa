"""The one way from a pack to a graded row. pytest, the command and the board all call it."""
