"""All that lies behind a kit's first screen."""

from collections.abc import Iterator, Sequence

from harness.analysis.overview import Analysis
from harness.report import caveats
from harness.report.blocks import Block, Text, blocks, bullets, code, joined, say, section
from harness.report.sections import (
    agreement,
    classes,
    curve,
    decision,
    faults,
    models,
    probes,
    repeats,
    scores,
    speed,
    unkeyed,
)
from harness.report.words import plural


def details(
    analysis: Analysis, among: Sequence[Analysis] = (), *, with_misses: bool = True
) -> tuple[Block, ...]:
    if analysis.agreement:
        return agreement.details(analysis.agreement)
    # Most counts of right answers would mislead on packs that were picked for being hard.
    fair = analysis.info.sampled is None
    noticed = [
        *caveats.warnings(analysis),
        *caveats.from_header(analysis, "note"),
        *caveats.small_print(analysis),
    ]
    return blocks(
        [
            joined(_scope(analysis)),
            caveats.about_models([analysis], among),
            *section("Warnings and notes", [bullets((each.marked for each in noticed), 100)]),
            *section("Answers", unkeyed.answers_given(analysis)),
            *section("The McNemar table behind the verdict", scores.deciding_table(analysis)),
            *section("Scores", scores.measures(analysis)),
            *section("The comparisons behind the verdict", decision.comparisons(analysis)),
            *section("Stakes", decision.stakes(analysis)),
            *section("Chains", decision.chains(analysis)),
            *section("Learning curve", curve.learning_curve(analysis)),
            *section("Against the bar", scores.against_bar(analysis)),
            *section("By slice and family", scores.groups(analysis) if fair else ()),
            *section("By field", scores.fields(analysis) if fair else ()),
            *section("By class", classes.classes(analysis) if fair else ()),
            *section("Cost and speed", [*models.costs(analysis), speed.floor_speeds(analysis)]),
            *section("Readings", models.readings(analysis)),
            *section(
                "Causes of failure",
                faults.failures(analysis, with_misses=with_misses) if fair else (),
            ),
            *section("The station", faults.station(analysis)),
            *section("Guardrails", faults.guardrails(analysis)),
            *section("Probes", probes.probes(analysis)),
            *section("Repeats", repeats.bands(analysis) if fair else ()),
            *section("History", repeats.accepted(analysis.history)),
            *section("Not measured", faults.not_measured(analysis)),
        ]
    )


def _scope(analysis: Analysis) -> Iterator[Text]:
    info, bar = analysis.info, analysis.bar
    yield "Here a pack is a document, and an arm is one way to answer it."
    yield f"The corpus has {plural(info.packs, 'pack')}."
    if info.refused:
        yield f"Code refuses {info.refused:,} of them before any arm runs, and no arm gets credit."
    graded = (row for arm in analysis.arms for row in arm.measured.values() if row.checks)
    wanted = set(info.fields)
    if thin := {row.pack for row in graded if not wanted <= {c.field for c in row.checks}}:
        yield (
            f"Some fields have no key on {plural(len(thin), 'pack')}; "
            "each is scored on the fields that it has."
        )
    if bar and info.sampled is None:
        short = plural(sum(found.share < 1 for found in bar.headline.values()), "pack")
        template = "The headline is {}. The bar, or best free arm, is {}. It falls short on {}."
        yield say(template, code(analysis.headline.title), code(bar.label), short)
    if borrowed := sum(r.borrowed for a in analysis.arms for r in a.rows):
        yield (
            f"{plural(borrowed, 'row')} did not run this time, and came in so that there is a bar "
            "or a clean answer to compare with."
        )
