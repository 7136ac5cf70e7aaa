"""`harness answer`: answer packs that have no key."""

from __future__ import annotations

import io
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from harness.cli.buy_options import buying_options
from harness.core.notices import Notice
from harness.core.printing import one_line
from harness.errors import InputError
from harness.words import plural

if TYPE_CHECKING:
    from harness.run.answerer import Answerer

Item = TypeVar("Item")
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
    from harness.cli.answer_formats import WRITERS
    from harness.core.progress import with_progress
    from harness.data.new_packs import read_files
    from harness.run.answer_pool import answer_all
    from harness.run.answer_records import parse
    from harness.run.answerer import Answerer, find_kit
    from harness.run.options import BuyOptions

    project, kit = find_kit(kit)
    if recommended and (arm or model):
        raise InputError("--recommended chooses the arm and the model; leave out --arm and --model")
    if recommended:
        answerer = Answerer.recommended(project, kit)
    else:
        answerer = Answerer.named(project, kit, arm, model)
        _check_options(answerer, model, run_paid or estimate)
    options = BuyOptions(**buying)
    if answerer.model and answerer.model.is_stub:
        _say("The stub checks the wiring. These are not a model's answers.")
    notices: list[Notice] = []
    counts = Counter[str]()
    like = replace(project.dataset(kit), file=file) if file else project.dataset(kit)
    _, required, spellings = answerer.columns
    given = read_files(answerer.kit, files, like, notices, required, spellings)
    if estimate:
        packs = _without_errors((parse(answerer.kit, one) for one in given), counts)
        click.echo(f"Estimate: {answerer.estimate(packs, options)}")
    else:
        if run_paid:
            given = list(given)
            parsed = (parse(answerer.kit, one) for one in given)
            readable = (pack for pack in parsed if not isinstance(pack, InputError))
            _say(answerer.buy(readable, options).describe())
            answerer = replace(answerer, advice="the buying stopped before it")
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(
                encoding=None if form == "table" else "utf-8", errors="backslashreplace"
            )
        # CSV is written at the end. Other rows, on a terminal, are their own progress.
        live = sys.stderr.isatty() and (form == "csv" or not sys.stdout.isatty())
        records = with_progress(answer_all(answerer, given, jobs), live=live)
        WRITERS[form](_without_errors(records, counts), sys.stdout)
        sys.stdout.flush()
        if counts.total() > 1:
            errors = f", {plural(counts['errors'], 'error')}" if counts["errors"] else ""
            _say(f"{counts['good']:,} answered{errors}")
    for notice in notices:
        _say(notice.text)
    if counts["errors"]:
        sys.exit(SOME_FAILED)


def _say(message: str) -> None:
    print(one_line(message), file=sys.stderr, flush=True)


def _without_errors(results: Iterable[Item | InputError], counts: Counter[str]) -> Iterator[Item]:
    """Pass on the good results, print each error as it comes, and count both."""
    for result in results:
        if isinstance(result, InputError):
            counts["errors"] += 1
            _say(str(result))
        else:
            counts["good"] += 1
            yield result


def _check_options(answerer: Answerer, model: str | None, buys: bool) -> None:
    """Refuse options that the arm ignores, so that no floor is taken for a model."""
    arm = answerer.arm
    if not arm.paid and (model or buys):
        paid = ", ".join(other.name for other in answerer.kit.arms if other.paid)
        mend = f"choose a paid one with --arm: {paid}" if paid else "this kit has no paid arm"
        raise InputError(f"{arm.name} is a free arm, and calls no model; {mend}")
    if model and not answerer.model:
        raise InputError(f"{arm.name} makes its own calls, so --model does not apply to it")
