"""`harness answer`: answer packs that have no key."""

from __future__ import annotations

import io
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from harness.cli.buying import buying_options
from harness.core.errors import InputError
from harness.core.notices import Notice

if TYPE_CHECKING:
    from collections.abc import Iterable

    from harness.data.sources import Contents
    from harness.run.answers import Answerer

SOME_FAILED = 2


@click.command()
@click.argument("kit")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option("--arm", help="Default: the kit's bar, or else the accepted best free arm.")
@click.option("--recommended", is_flag=True, help="The arm that the accepted report says to use.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "csv", "jsonl"]),
    default="table",
    show_default=True,
)
@click.option("--model", help="A model's name, for an arm that calls one. Default: the project's.")
@click.option("--file", metavar="COLUMN", help="A table's column that names PDFs or images.")
@click.option(
    "--jobs",
    type=click.IntRange(min=1),
    help="Processes for a long run of a floor. Default: one a core, up to 8. "
    "Give 1 if the floor keeps state from pack to pack.",
)
@buying_options
def answer(
    kit: str,
    files: tuple[Path, ...],
    *,
    arm: str | None,
    recommended: bool,
    form: str,
    model: str | None,
    file: str | None,
    jobs: int | None,
    run_paid: bool,
    estimate: bool,
    **buying: Any,
) -> None:
    """Answer your own packs.

    KIT is a kit's name, or the folder of a project with one kit. FILES are text files, PDFs,
    images, folders of them, or tables with one pack a row. A pack that cannot be answered gets one
    line on standard error, and the exit status is 2.
    """
    from harness.cli.formats import WRITERS
    from harness.run.answer_pool import answer_all
    from harness.run.answers import Answerer, read_files
    from harness.run.options import BuyOptions
    from harness.run.production import find_kit
    from harness.run.progress import Progress

    project, kit = find_kit(kit)
    if recommended and (arm or model):
        raise InputError("--recommended chooses the arm and the model; leave out --arm and --model")
    if recommended:
        answerer = Answerer.recommended(project, kit)
    else:
        answerer = Answerer.named(project, kit, arm, model)
        _check_options(answerer, model, run_paid or estimate)
    options = BuyOptions(**buying)
    # CSV is written at the end. Other rows, on a terminal, are their own progress.
    live = sys.stderr.isatty() and (form == "csv" or not sys.stdout.isatty())
    progress = Progress(sys.stderr, live)
    if answerer.model and answerer.model.is_stub:
        progress.say("The stub checks the wiring. These are not a model's answers.")
    notices: list[Notice] = []
    packs: Iterable[Contents | InputError]
    like = project.dataset(kit)
    packs = read_files(
        answerer.kit, files, replace(like, file=file) if file else like, notices, answerer.columns
    )
    if estimate:
        cases = [answerer.case(pack) for pack in progress.watch(map(answerer.parse, packs))]
        click.echo(f"Estimate: {answerer.evaluation.estimate(cases, options)}")
    else:
        if run_paid:
            packs = list(packs)
            readable = (p for p in map(answerer.parse, packs) if not isinstance(p, InputError))
            progress.say(answerer.buy(readable, options).describe())
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(
                encoding=None if form == "table" else "utf-8", errors="backslashreplace"
            )
        WRITERS[form](progress.watch(answer_all(answerer, packs, jobs)), sys.stdout)
        sys.stdout.flush()
        if progress.done + progress.faults > 1:
            progress.say(progress.count())
    for notice in notices:
        progress.say(notice.text)
    if progress.faults:
        sys.exit(SOME_FAILED)


def _check_options(answerer: Answerer, model: str | None, buys: bool) -> None:
    """Nobody should take a floor's answers for those of the model that they named."""
    arm = answerer.arm
    if not arm.paid and (model or buys):
        paid = ", ".join(other.name for other in answerer.kit.arms if other.paid)
        mend = f"choose a paid one with --arm: {paid}" if paid else "this kit has no paid arm"
        raise InputError(f"{arm.name} is a free arm, and calls no model; {mend}")
    if model and not answerer.model:
        raise InputError(f"{arm.name} makes its own calls, so --model does not apply to it")
