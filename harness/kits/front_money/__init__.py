"""Reconcile a casino cage's journal with the accounting ledger, for one patron's account."""
