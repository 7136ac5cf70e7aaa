"""Arms that need more than a function: answers made elsewhere, and floors that are trained."""
