"""`harness answer`: answer packs that have no key."""

from __future__ import annotations

import io
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from harness.cli.buy_options import buying_options
from harness.core.notices import Notice
from harness.core.printing import one_line
from harness.errors import InputError
from harness.words import plural

if TYPE_CHECKING:
    from harness.calls.purchase import Purchase
    from harness.run.answer_records import AnswerRecord
    from harness.run.answerer import Answerer
    from harness.run.options import BuyOptions
    from harness.serving.predictor import Log, Predictor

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
    help="Default: csv for a saved folder, or else table.",
)
@click.option("--model", help="A model's name, for an arm that calls one. Default: the project's.")
@click.option("--id", metavar="COLUMN", help="A table's column that tells its rows apart.")
@click.option("--file", metavar="COLUMN", help="A table's column that names PDFs or images.")
@click.option("--encoding", metavar="NAME", help="That of FILES, where it is not detected.")
@click.option(
    "--import",
    "modules",
    metavar="MODULE",
    multiple=True,
    help="Your own module, where a saved folder names one.",
)
@click.option(
    "--jobs",
    type=click.IntRange(min=1),
    help="Processes for a long run of the free stages. Default for an untrained floor: one a core, "
    "up to 8. Give 1 if it keeps state from pack to pack.",
)
@click.option("--dask", metavar="ADDRESS", help="Run the free stages on this scheduler's workers.")
@click.option("--log", metavar="FILE", help="Add each row and its answer, for `harness watch`.")
@click.option(
    "--audit",
    type=click.FloatRange(0, 1),
    help="With --log, the share of rows that also go to the next stage. Default: 0.05.",
)
@buying_options
def answer(
    kit: str,
    files: tuple[Path, ...],
    *,
    arm: str | None,
    recommended: bool,
    form: str | None,
    model: str | None,
    id: str | None,
    file: str | None,
    encoding: str | None,
    modules: tuple[str, ...],
    jobs: int | None,
    dask: str | None,
    log: str | None,
    audit: float | None,
    run_paid: bool,
    estimate: bool,
    **buying: Any,
) -> None:
    """Answer your own packs.

    KIT is a saved folder, a kit's name, or the folder of a project with one kit. FILES are text
    files, PDFs, images, folders of them, or tables with one pack a row. A pack that cannot be
    answered gets one line on standard error, and the exit status is 2.
    """
    from harness.calls.purchase import Purchase
    from harness.data.new_packs import read_files
    from harness.run.answer_records import parse
    from harness.run.options import BuyOptions
    from harness.serving import batches
    from harness.serving.folder import is_saved_folder

    if recommended and (arm or model):
        raise InputError("--recommended chooses the arm and the model; leave out --arm and --model")
    if dask is not None and jobs:
        raise InputError("--dask uses the cluster's workers; leave out --jobs")
    if audit is not None and log is None:
        raise InputError("an audit is kept in a log; add --log FILE")
    answerer = _open(kit, arm, model, modules, recommended=recommended)
    is_saved = is_saved_folder(kit)
    if not (recommended or is_saved):
        _check_options(answerer, model, run_paid or estimate)
    options = BuyOptions(**buying)
    if answerer.model and answerer.model.is_stub:
        _say("The stub checks the wiring. These are not a model's answers.")
    notices: list[Notice] = []
    counts = Counter[str]()
    named = {"id": id, "file": file, "encoding": encoding}
    changes: dict[str, Any] = {option: value for option, value in named.items() if value}
    like = replace(answerer.project.dataset(answerer.kit.name), **changes)
    required = (*answerer.columns.required, *filter(None, [id]))
    given = read_files(answerer.kit, files, like, notices, required, answerer.columns.spellings)
    if estimate:
        packs = _without_errors((parse(answerer.kit, one) for one in given), counts)
        click.echo(f"Estimate: {answerer.estimate(packs, options)}")
    else:
        receipt = Purchase()
        logger = None if log is None else _logger(log, audit, answerer, kit)
        predictor = _predictor(answerer, options, run_paid, receipt, logger)
        finished = partial(
            batches.finished, predictor, logs=log is not None, at_once=options.batch_api
        )
        jobs = jobs or batches.usual_jobs(answerer)
        if dask is not None:
            done = finished(batches.on_cluster(answerer, given, dask))
        elif jobs > 1:
            model = answerer.model.name if answerer.model else None
            reopen = partial(_open, kit, answerer.arm.name, model, modules)
            done = finished(batches.on_cores(answerer, reopen, given, jobs))
        else:
            done = batches.here(predictor, given, at_once=options.batch_api)
        records = (one.record for _, answered in done for one in answered)
        try:
            _write(records, form or ("csv" if is_saved else "table"), answerer, counts, run_paid)
        finally:
            if run_paid:
                print(receipt.describe(), file=sys.stderr)
        if counts.total() > 1:
            _say(_summary(counts))
    for notice in notices:
        _say(notice.text)
    if counts["errors"]:
        sys.exit(SOME_FAILED)


def _open(
    kit: str,
    arm: str | None,
    model: str | None,
    modules: tuple[str, ...],
    *,
    recommended: bool = False,
) -> Answerer:
    from harness.run.answerer import Answerer, find_kit
    from harness.serving.folder import is_saved_folder, open_folder

    if modules:
        sys.path.insert(0, str(Path.cwd()))
    for module in modules:
        try:
            import_module(module)
        except Exception as error:
            raise InputError(f"cannot import {module}: {type(error).__name__}: {error}") from None
    if is_saved_folder(kit):
        return open_folder(kit, arm, model)
    if recommended:
        return Answerer.recommended(*find_kit(kit))
    return Answerer.named(*find_kit(kit), arm, model)


def _logger(file: str, audit: float | None, answerer: Answerer, kit: str) -> Log:
    from harness.serving.audit import AUDIT, Logger

    return Logger(file, AUDIT if audit is None else audit, answerer, kit)


def _predictor(
    answerer: Answerer, options: BuyOptions, run_paid: bool, receipt: Purchase, log: Log | None
) -> Predictor:
    from harness.calls.budget import INTERRUPTED
    from harness.serving.predictor import Predictor

    def note(purchase: Purchase) -> None:
        receipt.add(purchase)
        if purchase.stopped and purchase.stopped.code == INTERRUPTED:
            raise KeyboardInterrupt
        if purchase.stopped:  # Else each later batch would run into the same trouble.
            predictor.stop_buying()

    if run_paid:
        answerer = replace(answerer, advice="the buying stopped before it")
    predictor = Predictor(answerer, options, run_paid=run_paid, log=log, on_purchase=note)
    return predictor


def _write(
    results: Iterable[AnswerRecord | InputError],
    form: str,
    answerer: Answerer,
    counts: Counter[str],
    buys: bool,
) -> None:
    from harness.cli.answer_formats import write_csv, write_jsonl, write_table
    from harness.core.progress import with_progress
    from harness.run.answer_records import with_every_column

    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = None if form == "table" else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    # Rows on a terminal are their own progress, and a purchase has its own bar.
    live = sys.stderr.isatty() and not (sys.stdout.isatty() or buys)
    records = _counted(_without_errors(with_progress(results, live=live), counts), counts)
    if form == "csv":
        write_csv(records, sys.stdout, partial(with_every_column, answerer))
    elif form == "jsonl":
        write_jsonl(records, sys.stdout)
    else:
        write_table(records, sys.stdout)
    sys.stdout.flush()


def _counted(records: Iterable[AnswerRecord], counts: Counter[str]) -> Iterator[AnswerRecord]:
    for record in records:
        counts["passed on" if "send_to" in record.remarks else "answered"] += 1
        yield record


def _summary(counts: Counter[str]) -> str:
    facts = [f"{counts['answered']:,} answered"]
    if counts["passed on"]:
        facts.append(f"{counts['passed on']:,} passed on")
    if counts["errors"]:
        facts.append(plural(counts["errors"], "error"))
    return ", ".join(facts)


def _say(message: str) -> None:
    print(one_line(message), file=sys.stderr, flush=True)


def _without_errors(results: Iterable[Item | InputError], counts: Counter[str]) -> Iterator[Item]:
    """Pass on the good results, print each error as it comes, and count those."""
    for result in results:
        if isinstance(result, InputError):
            counts["errors"] += 1
            _say(str(result))
        else:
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
