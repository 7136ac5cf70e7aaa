"""The closed questions that a model answers about single notes."""

from harness import Question

from .mentions import AMOUNT, OTHER_AMOUNT

LINE = Question(
    name="line",
    instructions=(
        "A note under one line of a casino account. Say voided if this line was really cancelled "
        "and stays cancelled. Say misposted if it really sits on another patron's account. "
        "Otherwise say stands."
    ),
    field="line",
    choices=("voided", "misposted", "stands"),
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
        f"A note under one line of a casino account. Say yes if {AMOUNT} was really taken as a "
        "fee, so that one record is gross and the other net. Otherwise say no."
    ),
    field="fee_taken",
    choices=("yes", "no"),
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
        "A note under one line of a casino account. Say absent if staff posted this line while "
        "the patron was not there. Say present if the patron was there, or the note does not say."
    ),
    field="patron",
    choices=("absent", "present"),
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
        "A note under one line of a casino account. Say yes if the patron came in person and "
        "approved this line. Otherwise say no."
    ),
    field="patron_came_and_approved",
    choices=("yes", "no"),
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
        "A note on a casino patron's account. Say open if it records a dispute that was raised "
        "and has not ended. Say ended if it records that a dispute is over. Say none for "
        "anything else; an inquiry is not a dispute."
    ),
    field="dispute",
    choices=("open", "ended", "none"),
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
