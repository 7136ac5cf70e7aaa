"""A small routing job in memory, for tests of `evaluate` and of arms."""

import json
from typing import Literal

from pydantic import BaseModel

from harness import Floor, Kit, whole_arm


class Ticket(BaseModel):
    queue: Literal["billing", "technical"]


def keywords(pack):
    return {"queue": "billing" if "charge" in pack.text else "technical"}


KEYWORDS = Floor("keywords", keywords)
WHOLE = whole_arm(Ticket, "Choose the queue.", max_tokens=32)
# The floor misses every third ticket.
WORDS = {"charge": "billing", "crash": "technical", "refund": "billing"}


def tickets(count=12):
    words = [*WORDS.items()]
    return [
        {"id": f"T{n:03}", "text": f"ticket {n} {words[n % 3][0]}", "queue": words[n % 3][1]}
        for n in range(count)
    ]


def kit(*arms, **parts):
    return Kit(name="tickets", answer=Ticket, arms=arms or (KEYWORDS, WHOLE), **parts)


def right_reply(body):
    return json.dumps({"queue": WORDS[body["messages"][-1]["content"].split()[-1]]})


def models(server, **settings):
    price = {"input": 1.0, "output": 2.0}
    return {"fake": {"model": "fake-1", "base_url": server.url, "price": price, **settings}}


def arms_of(result):
    return {arm["name"]: arm for arm in result.to_dict()["arms"]}
