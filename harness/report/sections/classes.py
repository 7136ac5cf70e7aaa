"""The section that gives scores by class, and the classes that are taken for one another."""

from itertools import product

from harness.analysis.arms import ArmResult
from harness.analysis.classes import ClassScore, by_class, class_fields, confusions
from harness.analysis.overview import Analysis
from harness.report.blocks import Parts, code, fold, listed, say, table, value
from harness.report.words import DASH

_COMMONEST = 10


def classes(analysis: Analysis) -> Parts:
    """Give the scores by class and the commonest confusions of the arms that the verdict names."""
    subject = analysis.decision.subject
    paid = [subject.arm] if subject else [arm for arm in analysis.scored if arm.contends][:1]
    arms = [arm for arm in (analysis.bar, *paid) if arm]
    if not arms:
        return
    for field in class_fields(arms[0].measured.values()):
        yield from _by_class(arms, field)
    rows = []
    for arm, field in product(arms, analysis.info.fields):
        for expected, got, packs in confusions(arm.measured.values(), field)[:_COMMONEST]:
            if len(packs) > 1:
                names = code(arm.label), code(field), value(expected, 120), value(got, 120)
                rows.append([*names, f"{len(packs):,}", listed(packs, 5)])
    heads = ["Arm", "Field", "Key", "Given", "Times", "Packs"]
    yield fold("The commonest confusions", table(heads, rows))


def _by_class(arms: list[ArmResult], field: str) -> Parts:
    scores = [{s.name: s for s in by_class(arm.measured.values(), field)} for arm in arms]
    known = [found for found in scores[0].values() if found.total]
    heads = [(code(a.label), f" {name}") for a in arms for name in ("precision", "recall", "F1")]
    rows = []
    for each in known:
        figures = (figure for own in scores for figure in _figures(own.get(each.name)))
        rows.append([value(each.name, 120), f"{each.total:,}", *figures])
    yield table([code(field), "In the key", *heads], rows, 200)
    if rare := [found.name for found in known if found.rare]:
        yield say(
            "The key has under five of each of these, so trust their figures less: {}.",
            listed(rare, show=value),
        )


def _figures(found: ClassScore | None) -> list[str]:
    figures = (found.precision, found.recall, found.f1) if found else (None, None, None)
    return [DASH if figure is None else f"{figure:.3f}" for figure in figures]
