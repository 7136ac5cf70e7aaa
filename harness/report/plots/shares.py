"""Who answers what share of the documents, stage by stage."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from harness.report.blocks import Plot
from harness.report.plots.canvas import framed
from harness.report.plots.rows import Line, bar, drawn
from harness.report.words import file_stem, percent

# The name of the stage that is a person.
REVIEW = "review"
_WHO = {"free": "free code", "paid": "a model", "person": "a person"}


class Stage(NamedTuple):
    name: str
    kind: Literal["free", "paid", "person"]
    share: float
    remarks: Sequence[str]


def plot(kit: str, stages: Sequence[Stage], note: str) -> Plot:
    lines, done = [], 0.0
    for stage in stages:
        marks = [bar(0, 100, "other wash"), bar(100 * done, 100 * (done + stage.share), stage.kind)]
        detail = [(_WHO[stage.kind], stage.kind), *((remark, "") for remark in stage.remarks)]
        lines.append(Line(stage.name, percent(stage.share), marks, detail))
        done += stage.share
    kinds = {s.kind: sum(other.share for other in stages if other.kind == s.kind) for s in stages}
    (first, share), *rest = kinds.items()
    said = [f"{_WHO[first].capitalize()} answers {percent(share)} of the documents"]
    said += [f"{_WHO[kind]} {percent(share)}" for kind, share in rest]
    title = f"{', '.join(said[:-1])}, and {said[-1]}" if rest else said[0]
    return framed(title, drawn(lines), note, f"{file_stem(kit)}.shares.svg")
