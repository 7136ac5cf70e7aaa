"""Is a refund due? Make this your own job: change the rule, the answer and the floor."""

import re

from pydantic import BaseModel

from harness import Floor, Kit, Pack, whole_arm
from harness.toolkit import INT, TOP, affirms, labelled, sentences, split_sections

DAYS = 30
RULEBOOK = f"""You decide refund requests for a shop.
A refund is due up to and including {DAYS} days after delivery, whatever the reason.
After that, it is due only if the item was already faulty when it arrived."""

FAULT = re.compile(r"\b(broken|cracked|damaged|defective|faulty|torn)\b", re.IGNORECASE)


class Decision(BaseModel):
    """The answer. Each field is graded against corpora/refunds/gold.jsonl."""

    days_since_delivery: int
    refund: bool


def rules(pack: Pack[None]) -> Decision:
    """The floor: free code for a model to beat. It counts days well, and reads poorly."""
    days = labelled(split_sections(pack.text, {})[TOP], "Days since delivery", INT).value
    faulty = any(affirms(FAULT, sentence) for sentence in sentences(pack.text))
    return Decision(days_since_delivery=days, refund=days <= DAYS or faulty)


kit = Kit(
    name="refunds",
    about="Decide whether a customer's refund is due.",
    rulebook=RULEBOOK,
    answer=Decision,
    arms=[
        Floor("rules", rules, about="the day count, and a list of words for a fault"),
        whole_arm(Decision, RULEBOOK, max_tokens=64),
    ],
)
