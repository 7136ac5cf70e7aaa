"""A kit's opening page: the report's first screen, at the project's stakes or the reader's own."""

from typing import Any

from harness.analysis.arms import ArmResult
from harness.analysis.classes import Confusion, confusions
from harness.analysis.overview import Analysis
from harness.board import grid, stakes_form
from harness.board.addresses import Address
from harness.board.kit_view import KitView
from harness.board.state import State
from harness.report.blocks import Block, Heading, Paragraph, Plot, TableBlock, blocks
from harness.report.pages import first_screen
from harness.report.plots.cascade import plot
from harness.report.sections.arms import ranked
from harness.report.sections.first_screen import options

_CONFUSIONS = 6


def decision(state: State, view: KitView, address: Address, live: bool) -> dict[str, Any]:
    analysis, given = view.analysis, address.stakes
    decision, used = analysis.decision, analysis.info.stakes
    paid = decision.subject.arm if decision.subject else None
    confused = {}
    # A key of disagreements holds no fair count of confusions.
    if view.info.sampled is None:
        confused = {arm.label: _commonest_confusions(arm) for arm in (paid, analysis.bar) if arm}
    # The reader can price the mistakes that have a price already, and those that recur.
    settled = state.project.stakes(view.name)
    priced = [each for known in (used, settled) if known for each in known.listed]
    priced += [(f, *c[:2]) for found in confused.values() for f, c in found if len(c.packs) > 1]
    routed = [
        (a, r) for a in analysis.arms for r in a.info.routes if r.model == a.model and a.score
    ]
    routed.sort(key=lambda found: found[0] is not paid)
    scope, pair = grid.headline_scope(view), None
    if grounds := decision.grounds:
        a, b = view.column(grounds.arm.label), view.column(grounds.against.label)
        scope = grid.Filter(slice=grounds.slice or scope.slice)
        pair = grid.pair_table(view, a, b, scope)
    return {
        "scope": scope,
        "pair": pair,
        "most_confused": max(
            (len(found[0][1].packs) for found in confused.values() if found), default=1
        ),
        "analysis": analysis,
        "screen": _arranged(analysis),
        "confused": {label: found for label, found in confused.items() if found},
        "cascades": [(arm, route, plot(arm, route)) for arm, route in routed if route.curve],
        "form": given or stakes_form.inputs(used),
        "priced": {stakes_form.mistake_input(*each): each for each in priced},
        "lines": stakes_form.settings_lines(view.name, used) if used else "",
    }


def _commonest_confusions(arm: ArmResult) -> list[tuple[str, Confusion]]:
    rows = arm.measured.values()
    found = [(field, each) for field in arm.kit.fields for each in confusions(rows, field)]
    return sorted(found, key=lambda named: -len(named[1].packs))[:_CONFUSIONS]


def _arranged(analysis: Analysis) -> dict[str, list[Block]]:
    """The first screen's blocks, by their place on the page. The title is the page's own."""
    places: dict[str, list[Block]] = {
        n: [] for n in ("job", "top", "options", "rest", "small print")
    }
    _, job, *rest = first_screen(analysis)
    places["job"].append(job)
    for block in rest:
        if isinstance(block, Paragraph) and block.kind == "aside":
            places["small print"].append(block)
        elif isinstance(block, Heading) or places["rest"]:
            places["rest"].append(block)
        elif isinstance(block, TableBlock):
            # The page has room for the rows that the report leaves out.
            places["options"] += blocks([options(analysis, ranked(analysis))])
        else:
            places["options" if isinstance(block, Plot) else "top"].append(block)
    # The first section has room beside the verdict.
    places["top"] += places["rest"][:2]
    del places["rest"][:2]
    return places
