"""A project's report as one HTML file, such as `harness compare` writes."""

from pathlib import Path

from harness.analysis.overview import Analysis, analyse
from harness.core.files import write_atomic
from harness.project import Project
from harness.records import history
from harness.records.runs import KitRun
from harness.report.pages import html_page
from harness.run.accepting import html_path
from harness.run.result import user_rows


def mailed_page(project: Project, run: KitRun, analysis: Analysis) -> str:
    rows = user_rows(run, project.corpus(run.info.name), project.dataset(run.info.name))
    return html_page(analysis, rows, row_text=project.settings.row_text)


def write_accepted(project: Project, run: KitRun) -> Path:
    """An accept deletes the file of each kit that it rewrites, so one that exists is current."""
    file = html_path(project, run.info.name)
    if not file.exists():
        analysis = analyse(run, history.load_kit(project.root, run.info.name))
        write_atomic(file, mailed_page(project, run, analysis))
    return file
