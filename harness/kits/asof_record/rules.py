"""The figures and fixed words of standard AR-2026."""

from pathlib import Path

LIMIT = 560  # Characters in an answer.

STREAMS = ("BILLING", "CREDITS", "STATUS")
STATUSES = ("OPEN", "ON-HOLD", "DISPUTED", "SETTLED", "CANCELLED")
CLOSING_STATUSES = ("SETTLED", "CANCELLED")
STREAM_OF_VERB = {
    "billed": "BILLING",
    "corrected": "BILLING",
    "voided": "BILLING",
    "credited": "CREDITS",
    "marked": "STATUS",
}
# The streams that each question depends on. The first is its own.
DEPENDS_ON = {
    "BILLED-TOTAL": ("BILLING",),
    "LINE-AMOUNT": ("BILLING",),
    "NET-AFTER-CREDITS": ("BILLING", "CREDITS"),
    "ORDER-STATUS": ("STATUS",),
}
ANSWERED = "ANSWERED"
VERDICTS = (ANSWERED, "REFUSE-BEFORE-RECORD", "REFUSE-FUTURE", "REFUSE-NO-READING")
KINDS = (
    "SUPERSEDED-LATER",
    "LATE-RECORDED",
    "RECORDED-NO-EFFECT",
    "NOT-YET-EFFECTIVE",
    "AMENDED-AFTER-ASOF",
    "OPEN-AT-ASOF",
    "STREAM-WITHHELD",
)
NEVER_MATERIAL = ("RECORDED-NO-EFFECT", "AMENDED-AFTER-ASOF")
RULEBOOK_WORDS = (*KINDS, *VERDICTS, *DEPENDS_ON, *STREAMS, *STATUSES)

RULEBOOK = Path(__file__).with_name("rulebook.md").read_text("utf-8").format(limit=LIMIT)
# The rest names the kinds, which no arm may be given.
WRITING_RULES = RULEBOOK.partition("## Writing the caveats")[2].partition("\n## ")[0].strip()
