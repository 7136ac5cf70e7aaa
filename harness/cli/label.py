"""`harness label`: from a table with no key to the board's Label page."""

import shlex
from pathlib import Path
from typing import Any

import click

from harness.cli.board import port_option, serve
from harness.cli.compare import compare
from harness.errors import InputError

_AS_IN_COMPARE = (
    *("types", "inputs", "file_column", "cluster", "id", "encoding", "encoder", "positive"),
    *("predicted", "recorded", "usd_per_row", "current", "map", "models", "prompts"),
    *("volume", "error_cost", "false_positive_cost", "false_negative_cost", "margin"),
)


@click.command(params=[option for option in compare.params if option.name in _AS_IN_COMPARE])
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--label",
    "labels",
    metavar="COLUMN",
    multiple=True,
    help="The column to fill, which FILE need not have. Repeat it for several.",
)
@click.option(
    "--choices",
    metavar="[COLUMN=]A,B,C",
    multiple=True,
    help="What a label may be. Default: what the logs say, or else any text.",
)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The project that keeps the labels. Default: NAME-labels.",
)
@port_option
def label(*, out: Path | None, port: int, **given: Any) -> None:
    """Label just enough of a table to decide what should do its job. Run it again to resume.

    FILE is a table with no right answers, with or without some systems' logged ones. Or it is a
    project's folder. Nothing is bought.
    """
    from harness.board.addresses import Address
    from harness.board.paid_calls import BoardBudget
    from harness.project import Project
    from harness.starter.compare_options import CompareOptions
    from harness.starter.label_project import project_to_label

    click.echo("Preparing the floors…", err=True)
    folder, inferred = project_to_label(CompareOptions(**given, to_label=True), out)
    kits = Project(folder).kit_names
    if not kits:
        raise InputError("this project has no kit to label", file=folder)
    for line in inferred:
        click.echo(line)
    click.echo(f"Each label is saved at once, in the project {folder.resolve()}")
    move = "" if folder.resolve() == Path.cwd() else f"cd {shlex.quote(str(folder))} && "
    click.echo(f"When you have a decision, to keep it and get its report: {move}harness accept")
    page = Address.of("label", kits[0]).url if len(kits) == 1 else "/"
    serve(folder.resolve(), BoardBudget(), port, page)
