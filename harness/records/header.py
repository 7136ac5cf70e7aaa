"""A kit's header: what a report needs to know beside the rows."""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields, is_dataclass
from typing import Any

from harness.core.grading import Measure
from harness.core.probes import Wording


@dataclass(frozen=True, kw_only=True)
class ArmInfo:
    name: str
    # control, incumbent, rival or ceiling; or "paid", which is how a paid rival is spelled.
    role: str
    about: str = ""
    shares: str = ""
    # Set for a paid arm with any other role.
    paid: bool = False

    @property
    def is_paid(self) -> bool:
        return self.paid or self.role == "paid"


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
    arms: tuple[ArmInfo, ...]
    bar: str
    guardrails: tuple[str, ...] = ()
    wordings: tuple[Wording, ...] = ()
    trials: int = 0
    models: tuple[ModelInfo, ...] = ()
    projection: Projection | None = None
    corpus_digest: str = ""
    key_digest: str = ""
    rulebook_digest: str = ""
    grading: Mapping[str, float] = field(default_factory=dict)


# Version 1 wrote these parts even when they were empty.
_ALWAYS_WRITTEN = {
    *("about", "apart", "corpus_digest", "description", "grading", "guardrails", "key_digest"),
    *("local", "models", "nickname", "projection", "refused", "rulebook_digest", "secondary"),
    *("shares", "slices", "trials", "unit", "where", "wordings"),
}


def dump_info(value: Any) -> Any:
    """A header, or a part of one, as JSON values."""
    if isinstance(value, tuple):
        return [dump_info(item) for item in value]
    if not is_dataclass(value):
        return value
    stored = {}
    for part in fields(value):
        unset = part.default if part.default_factory is MISSING else part.default_factory()
        if (given := getattr(value, part.name)) != unset or part.name in _ALWAYS_WRITTEN:
            stored[part.name] = dump_info(given)
    return stored


def load_info(data: Mapping[str, Any]) -> KitInfo:
    loaded: dict[str, Any] = {n: tuple(v) if isinstance(v, list) else v for n, v in data.items()}
    loaded["measures"] = tuple(
        Measure(**{**measure, "fields": tuple(measure["fields"])}) for measure in data["measures"]
    )
    for name, kind in (("arms", ArmInfo), ("wordings", Wording), ("models", ModelInfo)):
        loaded[name] = tuple(kind(**item) for item in data[name])
    if data["projection"]:
        loaded["projection"] = Projection(**data["projection"])
    return KitInfo(**loaded)
