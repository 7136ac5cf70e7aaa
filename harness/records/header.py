"""A kit's header: what a report needs to know beside the rows."""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields, is_dataclass
from typing import Any

from harness.core.grading import Measure
from harness.core.notices import Notice
from harness.core.probes import Wording
from harness.core.routing import Gate
from harness.core.stakes import Stakes
from harness.records import migrations
from harness.records.formats import load_record


@dataclass(frozen=True, kw_only=True)
class Route:
    """What a chain learned with one model."""

    model: str = ""
    # The names of its stages, and for each but the last, what it passes on when shipped.
    stages: tuple[str, ...] = ()
    gates: tuple[Gate, ...] = ()
    # The share of the scored packs that the forward fit sent.
    sent: float = 0.0
    # For a range of thresholds: the share sent, the headline score, and dollars a pack if known.
    curve: tuple[tuple[float, float, float | None], ...] = ()


@dataclass(frozen=True, kw_only=True)
class Sequential:
    """Packs were bought in a seeded order, until the answer was known."""

    seed: int = 0
    # The most clusters that would have been bought for an arm. 0 is no limit.
    planned: int = 0


@dataclass(frozen=True, kw_only=True)
class Handover:
    """The terms of a run with no labels, whose key is a log."""

    # The least share of all answers that must stay the same.
    agreement: float
    # The arm that is judged, and its two stages.
    chain: str
    floor: str
    log: str
    learned_from: int
    volume: float | None = None
    # Names the fit that was tested. The promise holds for no other.
    fit: str = ""


@dataclass(frozen=True, kw_only=True)
class ArmInfo:
    name: str
    # control, incumbent, rival or ceiling; or "paid", which is how a paid rival is spelled.
    role: str
    about: str = ""
    shares: str = ""
    # Set for a paid arm with any other role.
    paid: bool = False
    # For a chain: the stage that answers first, and what it learned.
    first: str = ""
    routes: tuple[Route, ...] = ()
    # Whether the chain is left out where one of its stages answers nothing.
    optional: bool = False
    # What a trained arm learned, such as its rules.
    details: tuple[str, ...] = ()
    # A timing is never stored, since a baseline and its reports must replay byte for byte.
    rows_per_second: float | None = field(default=None, compare=False, metadata={"stored": False})

    @property
    def is_paid(self) -> bool:
        return self.paid or self.role == "paid"


@dataclass(frozen=True, kw_only=True)
class Basis:
    """Digests of what a trained arm, or a chain on one, was fitted from, on any machine."""

    model: str = ""
    arm: str
    data: str
    settings: str


@dataclass(frozen=True, kw_only=True)
class ModelInfo:
    name: str
    id: str
    description: str = ""
    nickname: str = ""
    local: bool = False


@dataclass(frozen=True, kw_only=True)
class Projection:
    """Dollars a million tokens, at which a report projects the cost of a model that was free."""

    label: str
    input: float
    output: float


@dataclass(frozen=True, kw_only=True)
class KitInfo:
    """All that a report needs to know of a kit, so that a record can be read without its code."""

    name: str
    about: str = ""
    # Packs in the corpus, and how many of them have a key row and how many code refuses.
    packs: int
    keyed: int
    refused: int = 0
    fields: tuple[str, ...]
    secondary: tuple[str, ...] = ()
    # The first is the headline.
    measures: tuple[Measure, ...]
    # The declared family is each paid arm against the bar, on the headline and on these slices.
    slices: tuple[str, ...] = ()
    # For each wording that recurs, the packs that have it.
    worded_alike: tuple[tuple[str, ...], ...] = ()
    arms: tuple[ArmInfo, ...]
    bar: str
    # Whether the kit names that bar. If not, it is only the first rival.
    bar_named: bool = False
    guardrails: tuple[str, ...] = ()
    wordings: tuple[Wording, ...] = ()
    trials: int = 0
    models: tuple[ModelInfo, ...] = ()
    projection: Projection | None = None
    corpus_digest: str = ""
    key_digest: str = ""
    rulebook_digest: str = ""
    training: tuple[Basis, ...] = ()
    grading: Mapping[str, float] = field(default_factory=dict)
    stakes: Stakes | None = None
    # Without stakes, the least gain on the headline that is worth paying for.
    margin: float = 0.02
    # The arm that runs today, if any.
    current: str = ""
    sequential: Sequential | None = None
    handover: Handover | None = None
    # Set while only disagreements and a random sample of the rest have a key: that sample.
    sampled: tuple[str, ...] | None = None
    # About the data and the arms, the most important first.
    notices: tuple[Notice, ...] = ()

    def __post_init__(self) -> None:
        if self.stakes:
            # One spelling, so that a stored header equals the one that it was made from.
            object.__setattr__(self, "stakes", Stakes(**dump_info(self.stakes)))

    @property
    def deciding(self) -> tuple[str, ...]:
        """The fields that can make a pack wrong: a secondary one can, if the headline counts it."""
        return tuple(dict.fromkeys((*self.fields, *self.measures[0].fields)))

    def is_free_option(self, arm: ArmInfo) -> bool:
        """With stakes a control is one too, since a constant answer can cost least."""
        roles = ("rival", "incumbent", "control") if self.stakes else ("rival", "incumbent")
        return arm.role in roles and not arm.is_paid


def dump_info(value: Any) -> Any:
    """A header, or a part of one, as JSON values."""
    if isinstance(value, tuple):
        return [dump_info(item) for item in value]
    if isinstance(value, Stakes):
        mistakes: dict[str, Any] = {}
        for (name, expected, got), usd in value.listed.items():
            mistakes.setdefault(name, {}).setdefault(expected, {})[got] = usd
        return {"volume": value.volume, "wrong": value.wrong, "mistakes": mistakes}
    if not is_dataclass(value):
        return value
    stored = {}
    for part in fields(value):
        unset = part.default if part.default_factory is MISSING else part.default_factory()
        if (given := getattr(value, part.name)) != unset and part.metadata.get("stored", True):
            stored[part.name] = dump_info(given)
    return stored


def load_info(data: Mapping[str, Any]) -> KitInfo:
    stored = migrations.header(data)
    if stakes := stored.get("stakes"):
        # They check themselves, and keep a whole number of dollars as it was written.
        stored["stakes"] = Stakes(**stakes)
    return load_record(KitInfo, stored)
