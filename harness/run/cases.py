"""Cases: which arm answers which pack, with which model."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from harness.calls.settings import Model
from harness.core.arms import Arm
from harness.core.copies import exit_as_error, own_copy
from harness.core.kit import Kit
from harness.core.pack import KeyedPack
from harness.core.prompt import Prompt
from harness.errors import Unreadable
from harness.records.rows import CaseId
from harness.run.station import refusal

# Kit, model and arm: the cases that share a baseline file.
Group = tuple[str, str, str]


@dataclass(frozen=True, eq=False, slots=True)
class Case:
    kit: Kit
    pack: KeyedPack
    arm: Arm
    model: Model | None = None
    repeat: int = 0

    @property
    def group(self) -> Group:
        return self.kit.name, self.model.name if self.model else "", self.arm.name

    @property
    def id(self) -> CaseId:
        return CaseId(*self.group, self.pack.probe, self.repeat, self.pack.id)

    @property
    def paid(self) -> bool:
        return self.arm.paid

    @property
    def has_replies(self) -> bool:
        """Whether replies must be looked up. A plain floor has none."""
        return self.arm.paid or self.arm.needs_fit

    @property
    def lacks_model(self) -> bool:
        return self.model is None and self.arm.needs_model

    @property
    def is_stub(self) -> bool:
        return self.model is not None and self.model.is_stub

    def prompts(self) -> list[Prompt]:
        """What the arm would ask of any model."""
        if refusal(self.kit, self.pack.blind) is not None:
            return []
        plan: Sequence[object] = ()
        with exit_as_error(), suppress(Unreadable):
            plan = self.arm.plan(own_copy(self.pack.blind))
        return [item for item in plan if isinstance(item, Prompt)]

    @property
    def marker(self) -> str:
        return "probes" if self.pack.probe else "paid" if self.paid else "floors"

    @property
    def label(self) -> str:
        pack = f"{self.pack.id}+{self.pack.probe}" if self.pack.probe else self.pack.id
        model = f"@{self.model.name}" if self.model else ""
        repeat = f"~{self.repeat + 1}" if self.repeat else ""
        return f"{pack}-{self.arm.name}{model}{repeat}"


def plan(
    kit: Kit,
    packs: Iterable[KeyedPack],
    arms: Sequence[Arm],
    models: Sequence[Model],
    repeats: Mapping[str, int],
    *,
    bound: Sequence[Model] = (),
) -> Iterator[Case]:
    """A case for each pack, arm, model and repeat. `bound` models serve only arms that name them.

    With no model, a model arm still has its cases, so that they show as not measured.
    """
    served = [(arm, model) for arm in arms for model in _models_of(arm, models, bound)]
    for pack in packs:
        for arm, model in served:
            for repeat in range(1 if pack.probe else repeats.get(arm.name, 1)):
                yield Case(kit, pack, arm, model, repeat)


def _models_of(arm: Arm, models: Sequence[Model], bound: Sequence[Model]) -> Sequence[Model | None]:
    if not arm.needs_model:
        return [None]
    if arm.model:
        return [model for model in (*bound, *models) if arm.model in (model.name, model.model)][:1]
    return models or [None]
