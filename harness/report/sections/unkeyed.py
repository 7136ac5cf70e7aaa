"""With no key there are no scores: only answers, and where the arms disagree."""

from harness.analysis.misses import answer_fields, answers, disagreements
from harness.analysis.overview import Analysis
from harness.report import words
from harness.report.blocks import Parts, code, fold, say, table, value
from harness.report.sections.arms import arm_table
from harness.report.words import DASH


def answers_given(analysis: Analysis) -> Parts:
    arms = [arm for arm in analysis.arms if arm.measured]
    if analysis.scored or not arms:
        return
    yield arm_table(analysis, arms, ["Arm", "Role", "Answered"])
    given = answers(arms)
    if not given:
        advice = "A baseline keeps no answers. Run the cases to see them in {}."
        yield say(advice, code("reports/latest/"))
        return
    if shared := sum(len(by_arm) > 1 for by_arm in given.values()):
        found = disagreements(analysis)
        packs = len({pack for pack, _ in found})
        advice = " Those are the packs to label first." if packs else ""
        yield f"The arms disagree on {packs:,} of {words.plural(shared, 'pack')}.{advice}"
        rows = []
        for place, values in found.items():
            cells = (value(values[arm]) if arm in values else DASH for arm in arms)
            rows.append([*map(code, place), *cells])
        yield table(["Pack", "Field", *(code(arm.label) for arm in arms)], rows)
    names = answer_fields(analysis.info, (a for by_arm in given.values() for a in by_arm.values()))
    every = (
        [code(pack), code(arm.label), *(value(answer[n]) if n in answer else DASH for n in names)]
        for pack, by_arm in given.items()
        for arm, answer in by_arm.items()
    )
    yield fold("The answers", table(["Pack", "Arm", *map(code, names)], every, 200))
