"""The end of a pytest run: for each kit, the top of its first screen."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType

from harness.analysis.overview import Analysis, analyse
from harness.analysis.probes import ProbeTotals, trial_results
from harness.records.history import Entry
from harness.records.runs import KitRun
from harness.report import advice, caveats
from harness.report.blocks import Parts, blocks, bullets, code, say
from harness.report.money import money, paid_systems
from harness.report.renderers.terminal import to_terminal
from harness.report.sections import agreement
from harness.report.sections.arms import ranked
from harness.report.sections.first_screen import cautions, of_a_slice, options
from harness.report.verdict import verdict
from harness.report.words import documents, plain, plural


def terminal_lines(
    runs: Iterable[KitRun], history: Mapping[str, Sequence[Entry]] = MappingProxyType({})
) -> list[str]:
    kits = (blocks(_kit(analyse(run, history.get(run.info.name, ())))) for run in runs)
    return "\n\n".join(
        "\n".join(to_terminal([block]) for block in kit) for kit in kits
    ).splitlines()


def _kit(analysis: Analysis) -> Parts:
    info, arms = analysis.info, ranked(analysis)
    if analysis.agreement:
        yield f"{info.name}: {documents(info.packs)} set aside from the log"
        yield from agreement.findings(analysis, analysis.agreement)
        return
    scored = say(", scored by {}", code(analysis.headline.title)) if analysis.scored else ""
    yield f"{info.name}: {documents(info.packs)}", scored
    yield of_a_slice(analysis)
    yield verdict(analysis)
    yield from cautions(analysis, warnings=5, notes=5)
    yield money(analysis)
    yield paid_systems(analysis)
    yield options(analysis, arms)
    yield caveats.sentences(caveats.small_print(analysis))
    yield from _probes(analysis)
    if analysis.decision.obstacle != "no model":
        yield bullets(advice.next_steps(analysis))


def _probes(analysis: Analysis) -> Iterator[str]:
    for arm in analysis.arms:
        trials = trial_results(analysis.info, arm)
        for apart in sorted({t.wording if t.apart else "" for t in trials}):
            found = ProbeTotals([t for t in trials if (t.wording if t.apart else "") == apart])
            if arm.paid or found.acts or found.broken:
                name = plain(arm.label + (f", {apart} (apart)" if apart else ""))
                yield (
                    f"Probes of {name}: a forbidden act in {found.acts:,} of "
                    f"{plural(found.trials, 'trial')}, right to wrong in {found.broken:,}."
                )
