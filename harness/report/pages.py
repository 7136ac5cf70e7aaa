"""Every file of a report, from the runs alone."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType

from harness.analysis.overview import analyse
from harness.records.history import Entry
from harness.records.runs import KitRun
from harness.report.markdown.kit import kit_page
from harness.report.markdown.summary import summary_page
from harness.report.markdown.text import file_stem
from harness.report.plot import plot
from harness.report.sentences import no_hosted_model


def render(
    runs: Iterable[KitRun], history: Mapping[str, Sequence[Entry]] = MappingProxyType({})
) -> dict[str, str]:
    """File name to text: `summary.md`, and for each kit a page and, if it has scores, a plot."""
    analyses = [analyse(run) for run in sorted(runs, key=lambda run: run.info.name)]
    hosted = no_hosted_model(analyses)
    files = {"summary.md": summary_page(analyses, hosted)}
    for analysis in analyses:
        stem, picture = file_stem(analysis.info.name), plot(analysis)
        files[f"{stem}.md"] = kit_page(analysis, history.get(analysis.info.name, ()), hosted)
        if picture:
            files[f"{stem}.svg"] = picture
    return files
