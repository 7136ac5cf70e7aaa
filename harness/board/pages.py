"""What each read-only page shows. Every figure comes from the analysis behind the reports."""

from collections.abc import Sequence
from itertools import combinations
from math import ceil
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup

from harness.analysis.probes import ProbeTotals, trial_results
from harness.board import field_table, grid
from harness.board.addresses import Address, NotFound
from harness.board.decision_page import decision
from harness.board.kit_view import KitView
from harness.board.label_list import standing_on
from harness.board.marks import OUTDATED
from harness.board.quotes import PROBE, quoted, quotes_by
from harness.board.replays import ReplayedArm, replay_arm
from harness.board.stakes_form import view_at
from harness.board.state import State
from harness.core.pack import KeyedPack
from harness.errors import InputError
from harness.report.sections.details import details

Context = dict[str, Any]


def overview(state: State, address: Address) -> Context:
    views, broken, staked, mistake = [], {}, "", ""
    for name in state.project.kit_names:
        try:
            if address.stakes and name == address.staked_kit:
                staked, (view, mistake) = name, view_at(state, name, address.stakes)
            else:
                view = state.at_once(name)
            views.append(view)
        except InputError as error:
            broken[name] = str(error)
    return {"views": views, "broken": broken, "staked": staked, "mistake": mistake}


def packs(state: State, view: KitView, address: Address, live: bool) -> Context:
    chosen = grid.Filter.at(address)
    found = grid.select(view, chosen)
    pages = max(1, ceil(len(found) / grid.PAGE))
    asked = address.get("page") or "1"
    if asked not in map(str, range(1, pages + 1)):
        raise NotFound(f"These packs have no page {asked!r}.")
    page = int(asked)
    # An export has one file for each filter, so its filters do not combine.
    scope = chosen.scope if live and chosen.scope != grid.Filter() else grid.headline_scope(view)
    measured = [c.label for c in view.columns if c.result and c.result.measured]
    return {
        "chosen": chosen,
        "OUTDATED": OUTDATED,
        "scope": scope,
        "conditions": grid.describe(view, chosen),
        "measure": grid.measure_of(view, chosen.field),
        "lines": grid.lines(view, found[(page - 1) * grid.PAGE : page * grid.PAGE], chosen),
        "columns": grid.columns(view, chosen),
        "scores": grid.scores(view, chosen, found),
        "filtered": chosen != grid.Filter(),
        "found": len(found),
        "page": page,
        "pages": pages,
        "tables": grid.tables(view, chosen, scope),
        "measured": measured,
        "pairs": list(combinations(measured, 2)),
    }


def answered(
    state: State, view: KitView, pack: KeyedPack, replays: Sequence[ReplayedArm]
) -> Context:
    """The parts that a corpus's pack and a pasted one have in common."""
    quotes = quotes_by(state.evaluation, state.project.kit(view.name), pack, replays)
    if pack.probe:
        clean = set(view.corpus.pack(pack.id).text.split("\n"))
        quotes[PROBE] = [line for line in pack.text.split("\n") if line not in clean]
    shown = [arm for arm in replays if arm.measured]
    readers = [arm for arm in shown if arm.row and arm.row.readings]
    return {
        "pack": pack,
        "replays": replays,
        "shown": shown,
        "text": quoted(pack.text, quotes),
        "graded": field_table.graded(shown, pack.key),
        "whole": field_table.whole(shown, pack.key),
        "readers": readers,
        "readings": field_table.readings(readers, pack.key),
    }


def pack(state: State, view: KitView, address: Address, live: bool) -> Context:
    found = view.corpus.pack(address.get("id"), address.get("probe"))
    evaluation = view.evaluation.afresh()
    replays = [replay_arm(state, view, column, found, evaluation) for column in view.columns]
    ids = list(view.corpus.by_id)
    place = ids.index(found.id)
    wordings = [w.name for w in view.info.wordings]
    return answered(state, view, found, replays) | {
        "standing": standing_on(state, view, found),
        "previous": ids[place - 1] if place else "",
        "next": ids[place + 1] if place + 1 < len(ids) else "",
        "trials": [w for w in wordings if any((found.id, w) in c.rows for c in view.columns)],
    }


def rulebook(state: State, view: KitView, address: Address, live: bool) -> Context:
    # No raw HTML, image or link: a rulebook can neither run anything nor fetch it.
    markdown = MarkdownIt("js-default").disable(["image", "link", "autolink", "reference"])
    tokens = markdown.parse(state.project.kit(view.name).rulebook)
    for token in tokens:
        token.attrs.pop("style", None)
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, int(token.tag[1]) + 1)}"
    return {"rulebook": Markup(markdown.renderer.render(tokens, markdown.options, {}))}


def probes(state: State, view: KitView, address: Address, live: bool) -> Context:
    results = {c: trial_results(view.info, c.result) for c in view.columns if c.result}
    trials = {place for column in view.columns for place in column.rows if place[1]}
    return {
        "totals": [
            (column, apart, ProbeTotals(found))
            for apart in (False, True)
            for column, every in results.items()
            if (found := [trial for trial in every if trial.apart == apart])
        ],
        "by_wording": {
            (column, name): ProbeTotals([trial for trial in every if trial.wording == name])
            for column, every in results.items()
            for name in {trial.wording for trial in every}
        },
        "trials": sorted(trials),
        "results": {(c, t.pack, t.wording): t for c, every in results.items() for t in every},
    }


def history(state: State, view: KitView, address: Address, live: bool) -> Context:
    return {"entries": list(enumerate(state.history(view.name), 1))[::-1]}


def report(state: State, view: KitView, address: Address, live: bool) -> Context:
    return {"blocks": details(view.analysis)}


KIT_PAGES = {p.__name__: p for p in (decision, packs, pack, report, rulebook, probes, history)}


def page_at(view: KitView, address: Address) -> str:
    """A kit opens with its decision, unless the address filters its packs or nothing has run."""
    filtered = grid.Filter.at(address) != grid.Filter() or address.get("page")
    return address.page or ("packs" if filtered or not view.analysis.arms else "decision")
