"""The closed questions that a model answers about single notes."""

from harness import Question

from .mentions import AMOUNT, OTHER_AMOUNT

LINE = Question(
    name="line",
    instructions=(
        'Classify the note under a casino account line as "cancelled" (and it stays cancelled), '
        '"wrong account" (booked to another patron) or "still valid" (anything else).'
    ),
    choices=("voided", "misposted", "stands"),
    labels=("cancelled", "wrong account", "still valid"),
    examples=(
        ("asked to cancel this; the boss said no", "stands"),
        ("a typo, so we removed it", "voided"),
        ("the books credit the wrong person", "misposted"),
        ("only a different line got cancelled", "stands"),
        ("deal fell through, entry scrubbed", "voided"),
        ("cancelled, then put back in", "stands"),
        ("wrong guest suspected; it is the right one", "stands"),
    ),
)

FEE = Question(
    name="fee",
    instructions=(
        f'Classify each note as "fee taken" ({AMOUNT} was taken as a fee, so one record is gross '
        'and the other net) or "no fee" (waived, only proposed, or not a fee).'
    ),
    choices=("yes", "no"),
    labels=("fee taken", "no fee"),
    examples=(
        (f"books show what was left after {AMOUNT} costs", "yes"),
        (f"the usual {AMOUNT} fee was dropped", "no"),
        (f"drawer {AMOUNT} short, cause unknown", "no"),
        (f"net of a {AMOUNT} courier charge", "yes"),
        (f"fee was {OTHER_AMOUNT}, not {AMOUNT}", "no"),
        (f"gross here, before {AMOUNT} commission", "yes"),
    ),
)

ABSENT = Question(
    name="absent",
    instructions=(
        'Classify the note under a casino account line as "patron absent" (staff posted it '
        'without the patron) or "normal" (the patron was there, or the note does not say).'
    ),
    choices=("absent", "present"),
    labels=("patron absent", "normal"),
    examples=(
        ("guest signed for it; the host was away", "present"),
        ("office keyed it, guest already gone home", "absent"),
        ("printer jammed, slip printed twice", "present"),
        ("done for the guest, who never came by", "absent"),
        ("nobody at the counter; staff entry", "absent"),
        ("we meant to do it alone, but she turned up", "present"),
    ),
)

AUTHORISED = Question(
    name="authorised",
    instructions=(
        'Classify the note under a casino account line as "patron approved" (in person) or "not '
        'approved" (staff only, planned, refused, or not said).'
    ),
    choices=("yes", "no"),
    labels=("patron approved", "not approved"),
    examples=(
        ("guest dropped in to agree to it", "yes"),
        ("the shift boss signed it off", "no"),
        ("guest is due in to sign next week", "no"),
        ("he showed ID here and told us to go ahead", "yes"),
        ("guest came in but would not agree", "no"),
        ("signed at our counter by the account holder", "yes"),
    ),
)

DISPUTE = Question(
    name="dispute",
    instructions=(
        'Classify each note on a casino account as "dispute open", "dispute ended" or "no '
        'dispute" (an inquiry, a question or anything else).'
    ),
    choices=("open", "ended", "none"),
    labels=("dispute open", "dispute ended", "no dispute"),
    examples=(
        ("Guest objects to a draw; CS-1 begun that day.", "open"),
        ("Official inquiry CS-1 sent to audit that day.", "none"),
        ("Guest gave up on CS-1 that day.", "ended"),
        ("Guest may dispute it, but has filed nothing.", "none"),
        ("We offered to settle the dispute; guest said no.", "open"),
        ("Dispute filed that day, since put to rest.", "ended"),
        ("Manager: pay the balance out today.", "none"),
    ),
)
