"""`harness compare`: from one labelled table to a decision."""

import json
import shlex
import sys
from dataclasses import asdict, fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from harness.cli.buy_options import buying_options
from harness.cli.save import next_commands, saving_options
from harness.errors import InputError

STOPPED = 2
_FILE = click.Path(dir_okay=False, path_type=Path)
_DOLLARS = click.FloatRange(min=0)
_column = partial(click.option, metavar="COLUMN")
_columns = partial(_column, multiple=True)
_repeated = partial(click.option, multiple=True)


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@_columns("--label", "labels", help="The right answers, if you have any. Repeat it for several.")
@_repeated(
    "--type",
    "types",
    metavar="COLUMN=KIND",
    help="choice, choices, yes-no, integer, number, date, text, texts or list. Default: inferred.",
)
@_columns("--input", "inputs", help="What the arms read. Default: every other column.")
@_column("--file", "file_column", help="Names PDFs or images. Default: detected.")
@click.option(
    "--train",
    type=click.Path(path_type=Path),
    help="Rows to learn from. Default: cross-fit on FILE, or split a large one.",
)
@_column("--split", help="Says train or test. Or the share to score, as 0.2.")
@_column("--cluster", help="Alike in rows that share a source.")
@_column("--id", help="Default: id, or a unique column such as Claim ID.")
@click.option("--encoding", help="Of a file that is not UTF-8. Default: detected.")
@click.option(
    "--metric",
    default="accuracy",
    show_default=True,
    help="Or f1, macro-f1, micro-f1, precision, recall, partial-credit.",
)
@click.option("--positive", metavar="LABEL", help="The label that counts as a yes.")
@click.option(
    "--encoder",
    metavar="NAME",
    default="",
    help="The floor's sentence encoder: a model on the hub, a folder, or none. Default: MiniLM.",
)
@_columns("--predicted", help="Another system's answers.")
@_repeated("--recorded", metavar="NAME=FILE", help="The same, in a file with ids.")
@_repeated(
    "--usd-per-row", metavar="[NAME=]USD", help="What those answers cost, if they do not say."
)
@click.option(
    "--current", metavar="NAME", help="The arm that runs today, or none. Default: a lone paid log."
)
@_repeated("--map", metavar="GIVEN=LABEL", help="What a word of theirs means in the key.")
@_repeated(
    "--model",
    "models",
    metavar="NAME",
    help="openai, anthropic, a name in harness.toml, or SERVICE:ID.",
)
@click.option(
    "--send",
    type=click.Choice(["text", "file", "both"]),
    default="text",
    help="What a model gets of a PDF or image. Default: text.",
)
@_repeated("--prompt", "prompts", type=_FILE, help="Replaces the written prompt.")
@click.option(
    "--volume", type=click.FloatRange(min=0, min_open=True), help="Rows a month. Default: 1,000."
)
@click.option("--error-cost", type=_DOLLARS, help="Dollars for each wrong field of a row.")
@click.option("--false-positive-cost", type=_DOLLARS, help="Dollars for a wrong yes.")
@click.option("--false-negative-cost", type=_DOLLARS, help="Dollars for a wrong no.")
@click.option("--review-cost", type=_DOLLARS, help="Dollars for a person to do one row.")
@click.option(
    "--margin",
    type=click.FloatRange(0, 1, max_open=True),
    help="With no costs, the least gain worth paying for. Default: 0.02.",
)
@click.option(
    "--agreement",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    help="With no labels, the least share of all answers that must stay the same. Default: 0.95.",
)
@buying_options
@click.option("--until-decided", is_flag=True, help="Stop buying as soon as the answer is known.")
@click.option(
    "--teach",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Also buy answers to N unlabelled rows, for the floors to learn from.",
)
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text")
@click.option("--report", type=_FILE, help="The HTML report. Default: NAME-report.html.")
@click.option(
    "--row-text/--no-row-text",
    default=None,
    help="Whether that report quotes your rows and their answers. Default: it does.",
)
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="Keep it as a project.")
@click.option(
    "--save",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Save the recommended arm as a folder that needs no project and no data.",
)
@click.option("--save-arm", metavar="NAME", help="The arm to save in its place.")
@saving_options
def compare(
    *,
    run_paid: bool,
    estimate: bool,
    form: str,
    report: Path | None,
    row_text: bool | None,
    out: Path | None,
    save: Path | None,
    save_arm: str | None,
    with_encoder: bool,
    with_examples: bool,
    **given: Any,
) -> None:
    """Would free code do this job? FILE is a table with the right answers, or a model's.

    It trains free floors, sets them against any models or answers that you name, and says what to
    use. FILE is a CSV, TSV, workbook, JSON, jsonl or Parquet file, or a folder of documents with
    a gold.csv in it.
    """
    from harness.project import Project
    from harness.run.evaluate import run_whole
    from harness.run.evaluation import Evaluation
    from harness.run.options import BuyOptions
    from harness.run.saving.choosing import check_arm
    from harness.run.saving.manifest import read_manifest
    from harness.run.selection import Selection
    from harness.starter.compare_options import CompareOptions
    from harness.starter.comparison import prepare
    from harness.starter.disagreements import offer
    from harness.starter.kept_project import check_folder, keep

    def say(line: str) -> None:
        click.echo(line, err=form == "json")

    options = BuyOptions(
        **{f.name: given.pop(f.name) for f in fields(BuyOptions) if f.name in given}
    )
    project, asked = Project.find(), CompareOptions(**given, examples=with_examples or not save)
    if (run_paid or estimate) and not asked.labels:
        raise InputError("with no --label there is nothing to buy; a model is judged on labels")
    if run_paid and not asked.models:
        if not (default := project.models.default):
            raise InputError("--run-paid needs a model to ask, such as --model openai")
        # A new Project, since this one has read its models, and `prepare` may define more.
        project, asked = Project.find(), replace(asked, models=[default])
    if asked.teach and (options.until_decided or not asked.models):
        raise InputError("--teach needs a --model, and cannot stop early with --until-decided")
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise InputError("the report is a web page; end its name with .html", file=report)
    if out:
        check_folder(out, report)
    if save:
        _check_save(save, out, report)
    elif save_arm or with_encoder or with_examples:
        raise InputError("--save-arm, --with-encoder and --with-examples need --save DIR")
    job = prepare(project, asked)
    name = job.kit.name
    if save_arm:
        check_arm(job.kit.arm(save_arm))
    say("\n".join([*job.describe(), ""]))
    if estimate:
        cost = job.estimate(project, options)
        notices = job.corpus.notices
        if form == "json":
            shown = {"warnings": list(map(str, notices)), "notices": list(map(asdict, notices))}
            click.echo(json.dumps({"estimate": cost, **shown}))
        else:
            click.echo("\n".join([*map(str, notices), cost]))
        return
    project.use(job.kit, job.corpus, job.stakes, asked.margin, asked.volume)
    project.set_current(name, job.options.current)
    evaluation = Evaluation(project, own=True)
    selection = Selection(kits=(name,), only_keyed=True, teach=asked.teach)
    result = run_whole(evaluation, job.dataset, selection, options, run_paid=run_paid)
    # Every file is written before the result is printed, since a reader such as `head` may hang up.
    said = [result.receipt] if form == "json" and result.receipt else []
    try:
        asks = [row for row in result.rows if row.model]
        unbought = any(r.status == "unmeasured" for r in asks) and not any(r.calls for r in asks)
        only_floors = not (asked.models or job.blueprint.recorded)
        if not run_paid and (only_floors or unbought):
            said.append(f"\n{job.estimate(project, options)}")
        page = result.write_html(report or Path(f"{name}-report.html"), row_text=row_text)
        said.append(f"\nReport: {page}")
        if out:
            started = keep(job, evaluation, result.rows, out)
            said.append(f"Project: {out}. Run `pytest` there; each xfail is a known miss.")
            said += started.advice
        if job.corpus.agreement:
            sheet = page.with_name(f"{name}-disagreements.csv")
            said.append(offer(job, evaluation, result.disagreements, sheet))
        if result.stopped:
            said.append(f"{save} was not saved, since the buying was cut short." if save else "")
            sys.exit(STOPPED)
        if save:
            result.save(save, save_arm, with_encoder=with_encoder, with_examples=with_examples)
            said.append(next_commands(read_manifest(save), save))
        # A log cannot answer a new row.
        elif (use := result.decision.use) and use not in job.blueprint.recorded:
            said += _how_to_ship(use, out)
    finally:
        click.echo(json.dumps(result.to_dict(), indent=1) if form == "json" else str(result))
        for line in filter(None, said):
            say(line)


def _how_to_ship(use: str, out: Path | None) -> list[str]:
    if not out:
        return [f"To ship {use}, run this again with --save DIR"]
    command = shlex.join(["harness", "answer", str(out), "NEW.csv", "--recommended"])
    return [
        f"To answer new rows: {command} --format csv",
        f"To ship {use}: {shlex.join(['harness', 'save', str(out), 'DIR'])}",
    ]


def _check_save(save: Path, out: Path | None, report: Path | None) -> None:
    from harness.run.saving.writing import check_target

    check_target(save)
    for other in filter(None, (out, report)):
        if other.resolve().is_relative_to(save.resolve()):
            raise InputError("--out and --report must be outside the folder of --save", file=other)
