"""The ways to answer a pack. Everything else knows an arm only as an `Arm`."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, get_args

from harness.core.awaiting import await_if_needed
from harness.core.copies import exit_as_error
from harness.core.lean import NO_ITEMS
from harness.core.pack import Answer, Pack
from harness.core.prompt import Prompt
from harness.values.plain import jsonable, storable

Role = Literal["control", "incumbent", "rival", "ceiling"]
# Sync or async. It gives a dict of answer fields or an instance of the answer type, bare or in a
# `Confident`.
AnswerFunction = Callable[[Pack[Any]], Any]
_CONFIDENT = "confident"


@dataclass(frozen=True)
class Confident:
    """An answer, and how sure the arm is of it. Higher is surer, on any scale.

    >>> Confident({"queue": "billing"}, 0.93).confidence
    0.93
    """

    answer: Any
    confidence: float | None
    # The chance that each field is right, where the arm knows it.
    chances: Mapping[str, float] = field(default_factory=dict)
    # The row is unlike those that the arm learned from, so a chain passes it on.
    unfamiliar: bool = False


@dataclass(slots=True)
class Output:
    """A raw answer, with what the arm learned on the way to it."""

    fields: Answer
    # Fields of a reply that the contract never offered.
    extras: Answer = NO_ITEMS
    # The choice made for each closed question, and how many of those fell back to the floor's.
    readings: Mapping[str, str] = NO_ITEMS
    fallbacks: int = 0
    # How many of its replies were not valid JSON, and had to be mended.
    mended: int = 0


@dataclass(frozen=True)
class FunctionCall:
    """A run of a user's own paid code on one pack. The text that it gives is stored as a reply."""

    arm: str
    version: str
    run: Callable[[], str]
    # Whether it runs behind the recorder, which sees its calls.
    recorded: bool = False
    # A digest of a pipeline's source, and the file that holds it.
    code: str = ""
    file: str = ""


@dataclass(frozen=True, kw_only=True)
class RecordedReply:
    """A reply that was made elsewhere. With no `text`, there is none for this pack."""

    arm: str
    text: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    usd: float | None = None
    # A digest of all that its source says of this pack.
    source: str = ""


Planned = Prompt | FunctionCall | RecordedReply


class Arm:
    """One way to answer a pack. A free arm needs only a name and `run`, and a paid one `plan`."""

    name: str
    about: str = ""
    role: Role = "rival"
    paid: bool = False
    # Whether it has a case for each model, or for the one model that it names.
    needs_model: bool = False
    model: str = ""
    # The arm whose replies it reuses.
    shares: str = ""
    answers_new_packs: bool = True
    # Columns of the dataset that hold its answers, and that no other arm may see.
    columns: tuple[str, ...] = ()
    # Whether it must be fitted before it answers. See `core.training.Fittable`.
    needs_fit: bool = False

    def __post_init__(self) -> None:
        if self.role not in get_args(Role):
            roles = ", ".join(get_args(Role))
            raise ValueError(f"arm {self.name} has the role {self.role!r}; use one of {roles}")

    def plan(self, pack: Pack[Any]) -> Sequence[Planned]:
        """The replies that are needed to answer this pack."""
        return ()

    def run(self, pack: Pack[Any], replies: Sequence[str]) -> Any:
        """The answer, given a reply for each item of the plan."""
        raise NotImplementedError

    def run_batch(self, packs: Sequence[Pack[Any]], replies: Sequence[Sequence[str]]) -> list[Any]:
        """For each pack, what `run` gives or the exception that it raises."""
        return [answer_or_error(self.run, *pair) for pair in zip(packs, replies, strict=True)]


class BatchArm(Arm):
    """An arm that is quicker on many packs at once. It has `run_batch` in place of `run`."""

    def run(self, pack: Pack[Any], replies: Sequence[str]) -> Any:
        return answer_or_raise(self.run_batch([pack], [replies])[0])

    def run_batch(self, packs: Sequence[Pack[Any]], replies: Sequence[Sequence[str]]) -> list[Any]:
        raise NotImplementedError


def answer_or_error(function: Callable[..., Any], *args: Any) -> Any:
    """Keep a crash as a value, so that it costs one pack and not its whole batch."""
    try:
        with exit_as_error():
            return function(*args)
    except Exception as error:
        return error


def answer_or_raise(outcome: Any) -> Any:
    """Turn an item of a batch back into what `run` would have done."""
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


@dataclass(frozen=True)
class Floor(Arm):
    """A free arm. `answer` returns a dict of answer fields, or an instance of the answer type."""

    name: str
    answer: AnswerFunction
    _: KW_ONLY
    role: Role = "rival"
    about: str = ""

    def run(self, pack: Pack[Any], replies: Sequence[str]) -> Any:
        return await_if_needed(self.answer(pack))


@dataclass(frozen=True)
class ModelArm(Arm):
    """Two pure functions: the requests for a pack, and the answer from their replies' texts."""

    name: str
    requests: Callable[[Pack[Any]], Sequence[Prompt]]
    answer: Callable[[Pack[Any], Sequence[str]], Any]
    _: KW_ONLY
    about: str = ""
    shares: str = ""
    role: Role = "rival"
    model: str = ""

    paid = needs_model = True

    def plan(self, pack: Pack[Any]) -> Sequence[Prompt]:
        prompts: Sequence[Prompt] = await_if_needed(self.requests(pack))
        return prompts

    def run(self, pack: Pack[Any], replies: Sequence[str]) -> Any:
        return await_if_needed(self.answer(pack, replies))


@dataclass(frozen=True)
class PaidFunction(Arm):
    """A function that spends money by itself. Its answers are kept until `version` changes."""

    name: str
    answer: AnswerFunction
    _: KW_ONLY
    version: str
    about: str = ""
    role: Role = "rival"

    paid = True

    def plan(self, pack: Pack[Any]) -> Sequence[FunctionCall]:
        call = exit_as_error()(lambda: dump_answer(self.answer(pack)))
        return [FunctionCall(self.name, str(self.version), call)]

    def run(self, pack: Pack[Any], replies: Sequence[str]) -> Any:
        return load_answer(replies[0])


def dump_answer(given: Any) -> str:
    """What a user's function returned, as text to store."""
    given = await_if_needed(given)
    try:
        if isinstance(given, Confident):
            stored = [_CONFIDENT, storable(given.answer), jsonable(given.confidence)]
            if given.chances or given.unfamiliar:
                stored += [jsonable(dict(given.chances)), bool(given.unfamiliar)]
            return json.dumps(stored)
        return json.dumps(storable(given))
    except ValueError:
        # It was paid for, so it is kept even though it will not grade.
        return json.dumps(repr(given))


def load_answer(text: str) -> Any:
    stored = json.loads(text)
    wrapped = isinstance(stored, list) and stored[:1] == [_CONFIDENT]
    return Confident(*stored[1:]) if wrapped else stored


def role_of(arm: Arm) -> str:
    """The role as records and reports spell it."""
    return "paid" if arm.paid and arm.role == "rival" else arm.role
