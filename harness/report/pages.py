"""Every file of a report, from the runs alone."""

from collections.abc import Iterable, Mapping, Sequence
from json import dumps
from types import MappingProxyType

from harness.analysis.overview import analyse
from harness.records.history import Entry
from harness.records.runs import KitRun
from harness.report.blocks import Heading, Plot, link
from harness.report.html_report import html_page
from harness.report.json_result import as_dict
from harness.report.renderers.html import to_html
from harness.report.renderers.markdown import to_markdown
from harness.report.renderers.terminal import to_terminal
from harness.report.sections.details import details
from harness.report.sections.first_screen import first_screen
from harness.report.sections.summary import summary_page
from harness.report.words import file_stem

__all__ = [
    "as_dict",
    "first_screen",
    "html_page",
    "render",
    "to_html",
    "to_markdown",
    "to_terminal",
]


def render(
    runs: Iterable[KitRun],
    history: Mapping[str, Sequence[Entry]] = MappingProxyType({}),
    *,
    json: bool = False,
) -> dict[str, str]:
    """Render `summary.md`, and each kit's first screen, details and plots, by file name."""
    runs = sorted(runs, key=lambda run: run.info.name)
    analyses = [analyse(run, history.get(run.info.name, ())) for run in runs]
    files = {"summary.md": to_markdown(summary_page(analyses))}
    for analysis in analyses:
        stem = file_stem(analysis.info.name)
        title = Heading((link(analysis.info.name, f"{stem}.md"), ": details"), 1)
        for name, page in (
            (f"{stem}.md", first_screen(analysis, analyses, linked=True)),
            (f"{stem}.details.md", (title, *details(analysis, analyses))),
        ):
            files[name] = to_markdown(page)
            files.update((block.file, block.svg) for block in page if isinstance(block, Plot))
        if json:
            files[f"{stem}.json"] = dumps(as_dict(analysis), indent=1, allow_nan=False) + "\n"
    return files
