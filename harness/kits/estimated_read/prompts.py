"""The `whole` arm, which leaves every step to the model."""

from harness import whole_arm

from .answer import Answer
from .rules import RULEBOOK

TASK = (
    "You check estimated electricity bills. Apply the procedure below to the account file that "
    "follows, and report its true-up and its drift call."
)

# The longest right answer quotes a note, five closed rows and three gap cycles.
WHOLE = whole_arm(Answer, {"task": TASK, "rulebook": RULEBOOK}, max_tokens=900)
