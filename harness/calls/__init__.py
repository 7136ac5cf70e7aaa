"""Model calls: the reply cache, the ledger, both wire shapes, and prices."""
