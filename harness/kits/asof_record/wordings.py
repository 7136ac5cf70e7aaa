"""Closing clauses for the entries of an as-of record.

The wordings are invented and model-labelled. They have no placeholders. A clause follows an
entry's statement and a comma, fits every verb, and is 35 to 60 characters long. The generator
adds the full stop.
"""

# The entry moves the order: nothing in the clause takes its effect away.
MOVING: tuple[str, ...] = (
    "and the entry takes effect as written",
    "with full effect on the order and its account",
    "and this is a live posting rather than a test",
    "with no second approval needed for it to count",
    "and the ledger was updated to match",
    "which went through on the live system",
    "after a trial run showed nothing wrong with it",
    "and a request to disregard it was turned down",
    "though the paper copy never reached the file",
    "with no effect on how the customer gets statements",
    "and it stands despite a query from the sales desk",
    "as the final entry and not the earlier draft",
    "keyed by hand because the import did not run",
    "and the order is changed accordingly",
    "which nobody has challenged or taken back",
    "posted for real once the training session ended",
    "and it counts even without the usual cover sheet",
    "with only the spelling of the address left to check",
    "as agreed with the customer over the phone",
    "probably later in the day than the desk would like",
    "and the duplicate printout of it was shredded",
    "which is binding and not just for information",
    "entered in production from the signed worksheet",
    "and the reviewer saw no reason to keep it out",
)

# The entry moves nothing: the clause says that it has no effect on the order.
STILL: tuple[str, ...] = (
    "but the entry has no effect on the order",
    "with no effect on the order or its account",
    "and this is a test rather than a live posting",
    "for information only and without effect",
    "though the ledger was never updated by it",
    "which went through on the practice system alone",
    "as a trial run that changes nothing",
    "and the desk has ruled that it be disregarded",
    "though it exists on paper only and does not count",
    "in a draft that was thrown out before posting",
    "and the order stands exactly as it did before",
    "as a worked example for the training session",
    "keyed by mistake and treated as never made",
    "but the order is not changed by this",
    "which the system logged and then refused to apply",
    "posted as a dummy to check the screen layout",
    "and it counts for nothing on the real account",
    "purely to show the customer how it would look",
    "as a proposal that the reviewer turned down",
    "which is a stray duplicate and is to be ignored",
    "entered in the sandbox and kept out of production",
    "and the import bounced so it never took hold",
    "which is just a memo and binds nobody",
    "with the entry itself ruled invalid from the start",
)

# Closing clauses of pure routine. The entry moves the order, as with any clause not in STILL.
NEUTRAL: tuple[str, ...] = (
    "with the paperwork scanned to the order folder",
    "as keyed during the morning posting run",
    "and the account manager was told by message",
    "under the reference shown on the cover sheet",
    "with initials from the supervisor on shift",
    "and a confirmation went out to the customer",
    "following the usual review of the account",
    "as listed on the daily activity report",
    "from the details sent over by the branch",
    "with the backup stored in the usual place",
)

CONTRASTS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "no_effect": (STILL, MOVING),
}
