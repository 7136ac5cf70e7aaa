"""`harness answer`: answer packs that have no key."""

from __future__ import annotations

import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from harness.core.errors import InputError

if TYPE_CHECKING:
    from collections.abc import Iterable

    from harness.cli.progress import Progress
    from harness.run.answers import Answerer, Loaded

SOME_FAILED = 2


@click.command()
@click.argument("kit")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option("--arm", help="Default: the kit's bar floor.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "csv", "jsonl"]),
    default="table",
    show_default=True,
)
@click.option("--model", help="A model's name, for an arm that calls one. Default: the project's.")
@click.option("--run-paid", is_flag=True, help="Buy the replies that are missing.")
@click.option("--estimate", is_flag=True, help="Say what --run-paid would cost, and stop.")
@click.option("--max-usd", type=click.FloatRange(min=0), help="Spend no more than this.")
@click.option("--max-calls", type=click.IntRange(min=0), help="Make no more calls than this.")
@click.option("--concurrency", type=click.IntRange(min=1), help="How many calls at once.")
@click.option("--retry-set-aside", is_flag=True, help="Buy again the replies that were set aside.")
def answer(
    kit: str,
    files: tuple[Path, ...],
    *,
    arm: str | None,
    form: str,
    model: str | None,
    run_paid: bool,
    estimate: bool,
    **terms: Any,
) -> None:
    """Answer your own packs.

    FILES are text files, folders of .txt files, or CSV and jsonl files with one pack a row. A pack
    that cannot be answered gets one line on standard error, and the exit status is 2.
    """
    from harness.cli.formats import WRITERS
    from harness.cli.progress import Progress
    from harness.project import Project
    from harness.run.answers import Answerer, load_packs

    answerer = Answerer.named(Project.find(), kit, arm, model)
    _check_options(answerer, model, run_paid or estimate, terms["max_usd"])
    # CSV is written at the end. Other rows, on a terminal, are their own progress.
    live = sys.stderr.isatty() and (form == "csv" or not sys.stdout.isatty())
    progress = Progress(sys.stderr, live)
    if answerer.model and answerer.model.is_stub:
        progress.say("The stub checks the wiring. These are not a model's answers.")
    packs: Iterable[Loaded | InputError] = load_packs(answerer.kit, files)
    if estimate:
        _estimate(answerer, progress.watch(packs), terms["retry_set_aside"])
    else:
        if run_paid:
            packs = list(packs)
            _buy(answerer, packs, terms, progress)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(
                encoding=None if form == "table" else "utf-8", errors="backslashreplace"
            )
        WRITERS[form](progress.watch(answerer.answer_all(packs)), sys.stdout)
        sys.stdout.flush()
        if progress.done + progress.faults > 1:
            progress.say(progress.count())
    if progress.faults:
        sys.exit(SOME_FAILED)


def _check_options(answerer: Answerer, model: str | None, buys: bool, cap: float | None) -> None:
    """Nobody should take a floor's answers for those of the model that they named."""
    from harness.core.arms import Floor

    arm = answerer.arm
    if isinstance(arm, Floor) and (model or buys):
        paid = ", ".join(other.name for other in answerer.kit.arms if not isinstance(other, Floor))
        mend = f"choose a paid one with --arm: {paid}" if paid else "this kit has no paid arm"
        raise InputError(f"{arm.name} is a free arm, and calls no model; {mend}")
    if model and not answerer.model:
        raise InputError(f"{arm.name} makes its own calls, so --model does not apply to it")
    if cap is not None and not cap < float("inf"):
        raise InputError("--max-usd must be an amount of dollars")


def _estimate(answerer: Answerer, packs: Iterable[Loaded], retry_set_aside: bool) -> None:
    from harness.run.answers import own_replies
    from harness.run.purchase import estimate_for

    cases = [answerer.case(pack) for _, pack in packs]
    cost = estimate_for(cases, own_replies(answerer.project), retry_set_aside=retry_set_aside)
    click.echo(f"Estimate: {cost}")


def _buy(
    answerer: Answerer,
    packs: Iterable[Loaded | InputError],
    terms: dict[str, Any],
    progress: Progress,
) -> None:
    """One buying phase for all the files, so that the caps hold for the whole command."""
    from harness.run.answers import hide_own_replies, own_replies
    from harness.run.purchase import BuyOptions, purchase_for

    project = answerer.project
    cases = [answerer.case(loaded[1]) for loaded in packs if not isinstance(loaded, InputError)]
    hide_own_replies(project)
    purchase = purchase_for(cases, own_replies(project), project.models.limits, BuyOptions(**terms))
    answerer.failures, answerer.advice = purchase.failures, "the buying stopped before it"
    progress.say(purchase.describe())
