"""The section that gives scores by class, and the classes that are taken for one another."""

from harness.analysis.arms import ArmResult
from harness.analysis.classes import ClassScore, by_class, class_fields, confusions
from harness.analysis.overview import Analysis
from harness.report.blocks import Parts, code, listed, say, table
from harness.report.words import DASH

_COMMONEST = 10


def classes(analysis: Analysis) -> Parts:
    """For the arms that the verdict names."""
    subject = analysis.decision.subject
    paid = [subject.arm] if subject else [arm for arm in analysis.scored if arm.contends][:1]
    arms = [arm for arm in (analysis.bar, *paid) if arm]
    for field in class_fields(arms[0].measured.values()) if arms else ():
        yield from _by_class(arms, field)
    rows = [
        [
            code(arm.label),
            code(field),
            code(found.expected),
            code(found.got),
            f"{len(found.packs):,}",
            listed(found.packs, 5),
        ]
        for arm in arms
        for field in analysis.info.fields
        for found in confusions(arm.measured.values(), field)[:_COMMONEST]
        if len(found.packs) > 1
    ]
    if rows:
        yield "The commonest confusions:"
        yield table(["Arm", "Field", "Key", "Given", "Times", "Packs"], rows)


def _by_class(arms: list[ArmResult], field: str) -> Parts:
    scores = [{s.name: s for s in by_class(arm.measured.values(), field)} for arm in arms]
    known = [found for found in scores[0].values() if found.total]
    yield table(
        [
            code(field),
            "In the key",
            *((code(a.label), f" {n}") for a in arms for n in ("precision", "recall", "F1")),
        ],
        (
            [code(c.name), f"{c.total:,}", *(x for s in scores for x in _figures(s.get(c.name)))]
            for c in known
        ),
        200,
    )
    if rare := [found.name for found in known if found.rare]:
        yield say(
            "The key has under five of each of these, so trust their figures less: {}.",
            listed(rare),
        )


def _figures(found: ClassScore | None) -> list[str]:
    figures = (found.precision, found.recall, found.f1) if found else (None, None, None)
    return [DASH if figure is None else f"{figure:.3f}" for figure in figures]
