"""`harness diff`: which packs moved between two runs, and whether that is more than noise."""

import click


@click.command("diff")
@click.argument("before", metavar="A")
@click.argument("after", metavar="B")
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "markdown"]),
    default="text",
    show_default=True,
    help="Markdown suits a pull request or a job summary.",
)
def diff(before: str, after: str, style: str) -> None:
    """Compare two runs, pack by pack. A is before and B is after.

    Each is a run.jsonl, a folder that holds one, or a git revision, whose baseline is read.

    Exits 1 on a significant loss or a new guardrail hit, and 2 if the runs differ in their packs,
    key or grading. The packs that they share are still compared.
    """
    from pathlib import Path

    from harness.analysis.diff import diff_runs, exit_status
    from harness.errors import InputError
    from harness.records import history
    from harness.records.revisions import load_side
    from harness.report.diff import diff_blocks
    from harness.report.pages import to_markdown, to_terminal
    from harness.report.words import plain

    def find_root() -> Path:
        from harness.project import Project

        return Project.find().root

    old, new = load_side(before, find_root), load_side(after, find_root)
    if not (old and new):
        click.echo(f"Nothing to compare: {plain(after if old else before)} has no results.")
        return
    try:
        accepted = history.load(find_root(), (run.info.name for run in new))
    except InputError:  # Two records can be compared outside any project.
        accepted = {}
    diffs = diff_runs(old, new, accepted)
    draw = to_markdown if style == "markdown" else to_terminal
    click.echo(draw(diff_blocks(diffs)).rstrip("\n"))
    click.get_current_context().exit(exit_status(diffs))
