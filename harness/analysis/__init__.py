"""The numbers behind a report, as frozen values with no markup. Start at `overview.analyse`."""
