"""The closed questions. In each, B is the thing asked about and C is any other of its kind."""

from harness import Question

STANDS = "unchanged"

BATCH = Question(
    name="batch",
    instructions=(
        'Classify batch B in each note as "cancelled" (reversed, voided or replaced by a '
        're-run) or "still valid" (that was only asked for, refused, pending or undone).'
    ),
    choices=("removed", STANDS),
    labels=("cancelled", "still valid"),
    examples=(
        ("Ops wants B voided, and a decision is due soon.", STANDS),
        ("B was a double feed, so we took it off the books that day.", "removed"),
        ("C failed and was run again as B.", STANDS),
        ("B failed and was run again as C.", "removed"),
        ("The void of B was keyed by mistake and has been undone.", STANDS),
        ("Nobody objected, and the reversal of B went through.", "removed"),
        ("We looked at reversing B and found it sound.", STANDS),
        ("B no longer counts: its items were all cancelled.", "removed"),
    ),
)
HOLD = Question(
    name="hold",
    instructions=(
        'Classify batch B in each note as "released" (into the billed month) or "still held" '
        "(that was only asked for, refused, pending or undone, or it went to another month)."
    ),
    choices=("released", STANDS),
    labels=("released", "still held"),
    examples=(
        ("B passed review that day and now counts in the billed month.", "released"),
        ("Billing asked to free B for the billed month; no answer yet.", STANDS),
        ("B was released, but into a later month.", STANDS),
        ("Nothing blocks B any more, and it is booked to the billed month.", "released"),
        ("B was let go in error and is back on hold.", STANDS),
        ("The request to release B was granted and carried out.", "released"),
        ("C was released; B waits.", STANDS),
    ),
)
VERSION = Question(
    name="version",
    instructions=(
        'Classify fee schedule B in each note as "delayed", "replaced" or "no change" (that was '
        "only proposed, refused, pending or undone)."
    ),
    choices=("deferred", "withdrawn", STANDS),
    labels=("delayed", "replaced", "no change"),
    examples=(
        ("Members asked for B to start later, and the network said no.", STANDS),
        ("B will not start as planned; its new start is that day.", "deferred"),
        ("B is scrapped, and C applies in its place from that day.", "withdrawn"),
        ("A draft would swap B for C. No vote has been held.", STANDS),
        ("The network agreed to hold B over until that day.", "deferred"),
        ("C is delayed until that day, so B carries on.", STANDS),
        ("C takes over from B, which the network has pulled.", "withdrawn"),
        ("The notice that delayed B has been cancelled.", STANDS),
    ),
)
CODE = Question(
    name="code",
    instructions=(
        'Classify fee B in each note as "ended" or "still charged" (its end was only proposed, '
        "refused, pending or undone)."
    ),
    choices=("retired", STANDS),
    labels=("ended", "still charged"),
    examples=(
        ("The network is thinking of ending B from that day.", STANDS),
        ("From that day there is no fee B any more.", "retired"),
        ("The vote passed, and B is struck from the tariff.", "retired"),
        ("The plan to retire B was dropped.", STANDS),
        ("An old report on B was retired; the fee goes on.", STANDS),
        ("B was abolished with effect from that day.", "retired"),
    ),
)
CORRECTION = Question(
    name="correction",
    instructions=(
        'Classify rate correction B in each note as "cancelled" or "still valid" (cancelling it '
        "was only asked for, refused, pending or undone)."
    ),
    choices=("rescinded", STANDS),
    labels=("cancelled", "still valid"),
    examples=(
        ("B should never have gone out, and the network has annulled it.", "rescinded"),
        ("We asked the network to take back B and are waiting.", STANDS),
        ("B was pulled for a day and then put back.", STANDS),
        ("The appeal succeeded: B is void and the old rate is back.", "rescinded"),
        ("The network refused to rescind B.", STANDS),
        ("Notice C cancels B in full.", "rescinded"),
    ),
)
