"""The arm that hands a model the whole job."""

from harness import whole_arm

from .answer import Reconciliation
from .rules import RULEBOOK

TASK = "Reconcile the front-money file that the user sends, by the procedure below."

WHOLE = whole_arm(Reconciliation, {"task": TASK, "rulebook": RULEBOOK}, max_tokens=380)
