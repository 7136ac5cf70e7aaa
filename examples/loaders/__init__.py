"""Public data as plain tables: `train`, `test`, and published answers under `recorded/`."""
