"""Answer packs that have no key, one at a time, as the rows that an analyst reads."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness.calls.cache import ReplyCache
from harness.calls.settings import Model
from harness.core.arms import Arm, Floor, ModelArm
from harness.core.errors import InputError
from harness.core.files import write_atomic
from harness.core.kit import Kit
from harness.core.pack import Answer, KeyedPack
from harness.data.sources import Source, read_pack, sources
from harness.project import Project
from harness.run.cases import Case
from harness.run.replay import NOTHING, CaseReplies, Replies, answering
from harness.run.station import CheckedOutput, acts_asked, guard, run_arm

# Replies about a user's own packs may quote them, so they stay out of the committed cache.
OWN_REPLIES = ".harness/replies"

Loaded = tuple[Source, KeyedPack]


@dataclass(frozen=True)
class AnswerRecord:
    """One pack's answer, and `remarks` on it: evidence, guardrail hits and the like."""

    file: str
    id: str
    answer: Answer
    remarks: Mapping[str, Any]

    def parts(self) -> tuple[Answer, Answer, Answer]:
        """The row's three groups of columns. An answer field keeps its name in a clash."""
        place, remarks = (
            {f"pack_{name}" if name in self.answer else name: v for name, v in ours.items()}
            for ours in ({"file": self.file, "id": self.id}, self.remarks)
        )
        return place, self.answer, remarks

    def row(self) -> dict[str, Any]:
        place, answer, remarks = self.parts()
        return {**place, **answer, **remarks}


def load_packs(kit: Kit, paths: Iterable[Path]) -> Iterator[Loaded | InputError]:
    """Each pack at these paths, or what is wrong with it."""
    for path in paths:
        last = None
        for source in sources(path):
            try:
                if isinstance(source, InputError):
                    raise source
                yield source, read_pack(kit, source)
            except InputError as error:
                # A fault in a table's headings is one fault, however many rows it costs.
                if last != (last := str(error)):
                    yield error


def own_replies(project: Project) -> Replies:
    """What is bought goes to the first cache. The committed one is only read."""
    return Replies([ReplyCache(project.root / OWN_REPLIES), project.cache])


def hide_own_replies(project: Project) -> None:
    """Call this before buying. The folder ignores itself, whatever the project ignores."""
    ignore = project.root / OWN_REPLIES / ".gitignore"
    if not ignore.is_file():
        write_atomic(ignore, "*\n")


@dataclass
class Answerer:
    """One arm of one kit, ready to answer. It reads replies and never buys one."""

    project: Project
    kit: Kit
    arm: Arm
    model: Model | None = None
    # The calls that failed in a buying phase, by request key.
    failures: Mapping[str, str] = field(default_factory=dict)
    # What to say of a pack that has no reply.
    advice: str = "pass --run-paid to buy it"

    @classmethod
    def named(
        cls, project: Project, kit: str, arm: str | None = None, model: str | None = None
    ) -> "Answerer":
        """By default, the kit's bar floor, and for a model arm the project's default model."""
        job = project.kit(kit)
        chosen = job.arm(arm) if arm else job.bar_floor
        if not isinstance(chosen, ModelArm):
            return cls(project, job, chosen)
        if not (name := model or project.models.default):
            from harness.run.purchase import NO_MODEL

            raise InputError(NO_MODEL)
        return cls(project, job, chosen, project.models.get(name))

    def case(self, pack: KeyedPack) -> Case:
        return Case(self.kit, pack, self.arm, self.model)

    def answer_all(
        self, packs: Iterable[Loaded | InputError]
    ) -> Iterator[AnswerRecord | InputError]:
        for loaded in packs:
            yield loaded if isinstance(loaded, InputError) else self.answer(*loaded)

    def answer(self, source: Source, pack: KeyedPack) -> AnswerRecord | InputError:
        """Whatever goes wrong costs this one pack."""
        try:
            checked = self._settle(self.case(pack))
            return AnswerRecord(
                str(source.file), pack.id, checked.rechecked, self._remarks(pack, checked)
            )
        except InputError as error:
            return source.fault(error)
        except Exception as error:
            return source.fault(InputError(f"the kit raised {type(error).__name__}: {error}"))

    def _settle(self, case: Case) -> CheckedOutput:
        checked = run_arm(self.kit, case.pack, answering(case, self._fetch(case)))
        if isinstance(checked.error, InputError):
            raise checked.error
        if checked.status == "crashed":
            raise InputError(f"the arm {self.arm.name} crashed: {checked.detail[:300]}")
        if checked.status == "unreadable":
            raise InputError(f"the reply cannot be read: {checked.detail}")
        return checked

    def _fetch(self, case: Case) -> CaseReplies:
        if not case.paid:
            return NOTHING
        # A new one for each pack, because it remembers every reply that it reads.
        replies = own_replies(self.project)
        replies.failures = self.failures
        fetched = replies.fetch(case)
        if fetched.state == "absent":
            who = f"{self.arm.name} on {self.model.name}" if self.model else self.arm.name
            raise InputError(f"no reply of {who} is stored for this pack; {self.advice}")
        if fetched.state == "failed":
            again = "; --run-paid --retry-set-aside buys it again" if fetched.set_aside else ""
            raise InputError(f"the call failed: {fetched.detail}{again}")
        return fetched

    def _remarks(self, pack: KeyedPack, checked: CheckedOutput) -> dict[str, Any]:
        """Only what the kit looks for: an empty list would say that nothing was found."""
        kit, blind, answer = self.kit, pack.blind, checked.rechecked
        remarks: dict[str, Any] = {}
        if kit.evidence:
            remarks["evidence"] = list(dict.fromkeys(map(str, kit.evidence(blind, answer))))
        if kit.guardrails:
            hits = guard(kit, blind, checked, None, self.project.grading)
            remarks["guardrail_hits"] = [f"{hit.guardrail}: {hit.evidence}" for hit in hits]
            if kit.notes:
                remarks["acts_asked"] = list(acts_asked(kit, blind))
        if not isinstance(self.arm, Floor):
            due = () if checked.status == "refused" else (graded.name for graded in kit.graded)
            remarks["left_out"] = [
                n for n in due if n in kit.answer.model_fields and n not in answer
            ]
            remarks["overridden"] = list(checked.overrides)
            remarks["unread_replies"] = checked.fallbacks
        return remarks
