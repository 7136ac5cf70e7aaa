"""One pack through the pipeline for each arm, beside what the record says of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from harness.board.kit_view import Column, KitView
from harness.board.state import State
from harness.calls.cache import Reply
from harness.calls.recorder.wires import as_prompt
from harness.core.arms import Arm
from harness.core.pack import KeyedPack
from harness.core.prompt import Part, Prompt
from harness.errors import InputError
from harness.records.rows import NOT_MEASURED, SCORED, Row
from harness.run.cases import Case
from harness.run.evaluation import Evaluation
from harness.run.messages import stale_causes
from harness.run.outcomes import changes, with_own_checks
from harness.run.replay import CaseReplies


@dataclass(frozen=True)
class Exchange:
    """One request and its reply. A user's own paid function has no prompt."""

    prompt: Prompt | None
    reply: Reply | None

    @property
    def varying(self) -> list[Part]:
        return [part for part in self.prompt.parts if not part.fixed] if self.prompt else []


@dataclass(frozen=True, eq=False)
class ReplayedArm:
    column: Column
    # The replay; or, where there is nothing to replay, the recorded row.
    row: Row | None
    recorded: Row | None = None
    exchanges: tuple[Exchange, ...] = ()
    # How the replay and the record part ways, if they do.
    notice: str = ""

    @property
    def measured(self) -> bool:
        return self.row is not None and self.row.status not in NOT_MEASURED

    @cached_property
    def by_prefix(self) -> Mapping[tuple[Part, ...], list[tuple[str, Exchange]]]:
        """The calls by their fixed opening, each with its question's id or else its number."""
        ids = list(self.row.readings if self.row else ())
        if len(ids) != len(self.exchanges):
            ids = [f"Call {number}" for number in range(1, len(self.exchanges) + 1)]
        found: dict[tuple[Part, ...], list[tuple[str, Exchange]]] = {}
        for id, exchange in zip(ids, self.exchanges, strict=True):
            parts = exchange.prompt.parts if exchange.prompt else ()
            found.setdefault(tuple(part for part in parts if part.fixed), []).append((id, exchange))
        return found


def replay_arm(
    state: State,
    view: KitView,
    column: Column,
    pack: KeyedPack,
    evaluation: Evaluation,
    arm: Arm | None = None,
) -> ReplayedArm:
    """Replay one column on one pack. `arm` stands in for the one that the kit declares."""
    kit = state.project.kit(view.name)
    recorded = column.rows.get((pack.id, pack.probe))
    if recorded:
        recorded = view.shown.superseded.get(recorded.id, recorded)
    kept = recorded if recorded and recorded.status not in NOT_MEASURED else None

    def as_recorded(why: str = "", exchanges: tuple[Exchange, ...] = ()) -> ReplayedArm:
        notice = f"{why} The recorded grades are shown." if why and kept else why
        return ReplayedArm(column, kept, kept, exchanges, notice)

    arm = arm or next((a for a in kit.arms if state.nicknames.hide(a.name) == column.name), None)
    if arm is None:
        return as_recorded("The kit no longer has this arm.")
    try:
        case = Case(kit, pack, arm, state.model(column.model))
        if column.model and case.model is None:
            return as_recorded("Its model is no longer in the settings, so it cannot be replayed.")
        fetched = evaluation.replies(case)
        if fetched.damaged:
            raise InputError(fetched.detail)
        exchanges = _exchanges(case, fetched, evaluation)
    except InputError as error:
        return as_recorded(f"It cannot be replayed: {error}.")
    if fetched.state == "absent":
        if kept and kept.status == "failed":
            return as_recorded(exchanges=exchanges)
        if kept and kept.status in SCORED:
            causes = "; ".join(stale_causes(case, fetched, kept))
            return as_recorded(f"The reply is stale: {causes}.", exchanges)
        if recorded and recorded.status == "stale":
            notice = "The reply is stale: the pack, the prompt or a setting changed."
            return ReplayedArm(column, recorded, exchanges=exchanges, notice=notice)
        return ReplayedArm(column, None, exchanges=exchanges)
    try:
        row = evaluation.run(case)
    except Exception as error:  # A kit's grader or guardrail. It costs this one column.
        return as_recorded(f"Grading it raised {type(error).__name__}: {error}.", exchanges)
    if kept is None:
        return ReplayedArm(column, row, exchanges=exchanges)
    row = with_own_checks(row, kept)
    notice = _difference(row, kept)
    return ReplayedArm(column, row, kept, exchanges, notice)


def _exchanges(case: Case, fetched: CaseReplies, evaluation: Evaluation) -> tuple[Exchange, ...]:
    if fetched.inner:
        return tuple(Exchange(as_prompt(reply.sent), reply) for reply in fetched.inner)
    if fetched.state == "ready":
        pairs = zip(fetched.requests, fetched.replies, strict=True)
        return tuple(Exchange(request.prompt, reply) for request, reply in pairs)
    if not case.lacks_model:
        return tuple(
            Exchange(request.prompt, evaluation.store.get(request)) for request in fetched.requests
        )
    # With no model there are no requests, and still a prompt to read.
    try:
        prompts = case.prompts()
    except Exception as error:
        raise InputError(f"making its prompt raised {type(error).__name__}: {error}") from error
    return tuple(Exchange(prompt, None) for prompt in prompts)


def _difference(row: Row, was: Row) -> str:
    """How a replay and the record part ways, in words. Empty if they agree."""
    found = changes(was, row)
    if "input" in found:
        return "The pack or its key has changed since the record. This is a replay of it as it is."
    if "replies" in found:
        return "The replay differs from the record: the cache now holds another reply."
    if "result" not in found:
        return ""
    moved = sorted(row.flaws.keys() ^ was.flaws.keys())
    on = f" on {', '.join(moved)}" if moved else ""
    if was.from_fixture:
        why = "A fixture overrides this arm under pytest, and the grid shows the record."
    else:
        why = "The code, the labels or the stakes have changed since, or a refit moved it."
    return f"The replay differs from the record{on}. {why}"
