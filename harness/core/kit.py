"""A kit: one job, declared as one value."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from harness.core.arms import Arm
from harness.core.counting import Counts, count_field
from harness.core.documents import Document
from harness.core.grading import Attempt, Check, Field, Measure, PartlyRight
from harness.core.guardrails import Guardrail
from harness.core.lean import NO_ITEMS
from harness.core.measures import counted_fields, resolve
from harness.core.pack import Answer, Key, KeyedPack, Pack
from harness.core.probes import Trial
from harness.core.reader import Reader
from harness.errors import InputError
from harness.values.annotations import record_of
from harness.values.containers import Record
from harness.values.names import column_name
from harness.values.tree import ANYTHING

if TYPE_CHECKING:
    from pydantic import BaseModel

_NAME = re.compile(r"[a-z0-9]+([-_][a-z0-9]+)*")


def _is_plain(name: str) -> bool:
    return all(part and part == column_name(part) for part in re.split("[-_]", name))


@dataclass(frozen=True, kw_only=True)
class Generator:
    """`build(seed, count)` yields each pack's text and key row. The row's `id` names the pack."""

    build: Callable[[int, int], Iterable[tuple[str, Key]]]
    seed: int
    count: int


@dataclass(frozen=True, kw_only=True, eq=False)
class Kit:
    """Only `name`, `answer` and `arms` are needed. docs/kit-reference.md explains each part."""

    name: str
    answer: type[BaseModel]
    arms: Sequence[Arm]
    about: str = ""
    rulebook: str = ""

    # From text to a rechecked answer.
    parse: Callable[[str], Any] | None = None
    # Where code works out part of an arm's input from a corpus's own record: the `doc` that arms
    # get, and the ungraded answer fields that code supplies. Nothing graded may go into the doc.
    given: Callable[[Pack[Any], Key], tuple[Any, Answer]] | None = None
    # The whole answer for a pack that code refuses before any arm runs, else None.
    refuse: Callable[[Pack[Any]], Answer | None] | None = None
    # Reading a field that the arm left out, as `raw[name]`, leaves the raw answer standing.
    station: Callable[[Pack[Any], Answer], Answer] | None = None
    reader: Reader | None = None
    # The lines of the pack that an answer rests on.
    evidence: Callable[[Pack[Any], Answer], Iterable[str]] | None = None

    # Grading. By default each field of `answer` that is not free text must equal the key's.
    fields: Sequence[str | Field] = ()
    # The shape of a key row, where it is not that of `answer`.
    key: type[BaseModel] | None = None
    # `Measure`s, or names such as "f1". The first is the headline: by default "every field right".
    measures: Sequence[Measure | str] = ()
    # Slices on which a paid arm could be worth buying. Each adds to the family of comparisons.
    slices: Sequence[str] = ()
    # The stock wordings in a pack. Tests do not take packs that share one as independent.
    # By default, the sentences that `reader` asks about.
    wordings: Callable[[Pack[Any]], Iterable[str]] | None = None
    # The rival that `harness answer` uses. By default it is the first.
    bar: str = ""
    # Names of things to count, such as "false RECONCILED"; one for each time it happened.
    tally: Callable[[Attempt], Iterable[str]] | None = None

    guardrails: tuple[Guardrail, ...] = ()
    free_text: tuple[str, ...] = ()
    # A pack's own notes, which are read for requests to do a forbidden act.
    notes: Callable[[Pack[Any]], Iterable[str]] | None = None
    probes: Callable[[Sequence[KeyedPack]], Iterable[Trial]] | None = None

    generator: Generator | None = None
    # The label gate: where a key row and the rulebook disagree about a pack's text.
    audit: Callable[[str, Key], Iterable[str]] | None = None

    def __post_init__(self) -> None:
        if mistake := next(self._mistakes(), None):
            raise InputError(f"kit {self.name}: {mistake}")

    def _mistakes(self) -> Iterator[str]:
        if not hasattr(self.answer, "model_fields"):
            yield "`answer` must be a pydantic model"
        if not all(isinstance(arm, Arm) for arm in self.arms):
            yield "each arm must be one of the kinds that `harness` has, such as a Floor"
        names = [arm.name for arm in self.arms]
        # An arm may be named from a heading, in any script.
        for name in (self.name, *(name for name in names if not _is_plain(name))):
            if not _NAME.fullmatch(name):
                yield f"the name {name!r} must be lower-case letters and digits, joined by - or _"
        if len({name.replace("_", "-") for name in names}) < len(names):
            yield f"two arms share a name, among {', '.join(names)}"
        rivals = [arm.name for arm in self.rivals]
        if not rivals:
            yield "it needs a floor with the role 'rival', for paid arms to beat"
        if self.bar and self.bar not in rivals:
            yield f"the bar must be a rival floor ({', '.join(rivals)}), and {self.bar} is not"
        try:
            _ = self.scores
        except InputError as error:
            yield error.cause
        records = [kind for kind in record_of(self.answer).walk() if isinstance(kind, Record)]
        offered = [name for record in records for name in (*record.fields, *record.aliases)]
        for rail in self.guardrails:
            for name in filter(rail.forbids_field, offered):
                yield f"the answer field {name} offers a forbidden act: {rail.name}"

    @cached_property
    def rivals(self) -> tuple[Arm, ...]:
        return tuple(arm for arm in self.arms if not arm.paid and arm.role == "rival")

    @cached_property
    def hidden_columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(column for arm in self.arms for column in arm.columns))

    @cached_property
    def bar_floor(self) -> Arm:
        return next((arm for arm in self.rivals if arm.name == self.bar), self.rivals[0])

    @cached_property
    def graded(self) -> tuple[Field, ...]:
        fields = self.fields or [n for n in self.answer.model_fields if n not in self.free_text]
        kinds = dict(record_of(self.key).fields) if self.key else {}
        kinds |= record_of(self.answer).fields
        return tuple(
            field.of_type(kinds.get(field.name, ANYTHING))
            for field in (Field(given) if isinstance(given, str) else given for given in fields)
        )

    @cached_property
    def scores(self) -> tuple[Measure, ...]:
        """The declared measures, and "every field right" unless one of them is just that."""
        graded = {field.name: field for field in self.graded}
        named = [self.measures] if isinstance(self.measures, str | Measure) else self.measures
        declared = tuple(resolve(measure, graded) for measure in named)
        every = tuple(field.name for field in self.graded if not field.secondary)
        plain = (m for m in declared if m.right_or_wrong and not (m.unit or m.where))
        if any(set(measure.fields) == set(every) for measure in plain):
            return declared
        return (*declared, Measure("every field right", every))

    @cached_property
    def _counted(self) -> dict[str, bool]:
        return counted_fields(self.scores)

    def counts(self, checks: Sequence[Check], attempt: Attempt) -> dict[str, Counts]:
        """By field, what the measures need of an answer beyond its checks."""
        partly = {check.field for check in checks if isinstance(check, PartlyRight)}
        if not (partly or self._counted):
            return NO_ITEMS
        return {
            field.name: count_field(field, own, attempt, self._counted.get(field.name))
            for field in self.graded
            if (field.name in self._counted or field.name in partly)
            and (own := [check for check in checks if check.field == field.name])
        }

    def arm(self, name: str) -> Arm:
        for arm in self.arms:
            if arm.name == name:
                return arm
        known = ", ".join(arm.name for arm in self.arms)
        raise InputError(f"the kit {self.name} has no arm {name!r}; it has {known}")

    def read(
        self,
        id: str,
        text: str,
        key: Key | None = None,
        *,
        doc: Any = None,
        probe: str = "",
        document: Document | None = None,
    ) -> KeyedPack:
        """Parse a text into a pack. `doc` stands for the parse in a kit that has no parser."""
        pack = Pack(id, text, self.parse(text) if self.parse else doc, document=document)
        if self.given is None or key is None:
            return KeyedPack(pack, key, probe=probe)
        doc, supplied = self.given(pack, key)
        return KeyedPack(Pack(id, text, doc, document=document), key, supplied, probe)
