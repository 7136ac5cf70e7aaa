"""Answer new rows with a shipped arm: from a project or a saved folder, here or on a cluster."""
