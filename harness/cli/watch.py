"""`harness watch`: a predictor's log, against what was promised."""

import json
import sys
from functools import partial
from pathlib import Path

import click

from harness.words import plural

ALARM = 1
_table = partial(click.option, type=click.Path(path_type=Path), metavar="TABLE")


@click.command()
@click.argument("folder", metavar="DIR")
@click.argument("file", type=click.Path(path_type=Path))
@_table("--sheet", metavar="NEW.csv", help="Write the audited rows that wait for an answer.")
@_table("--answers", help="The next stage's answers to logged rows. They are added to FILE.")
@_table("--labels", help="The right answers to logged rows. They are added to FILE.")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text")
def watch(
    folder: str,
    file: Path,
    sheet: Path | None,
    answers: Path | None,
    labels: Path | None,
    form: str,
) -> None:
    """Is it still right? DIR is a saved folder or a project, and FILE is what it logged.

    The exit status is 1 on an alarm, and 2 for bad input.
    """
    from harness.serving import returns, watch_page
    from harness.serving.log import Against, read_log
    from harness.serving.promise import promise_behind
    from harness.serving.watch import own_entries, watched

    say = partial(click.echo, err=form == "json")
    log = read_log(file)
    promise = promise_behind(folder, log)
    own_entries(log, promise.saved)
    given: dict[Against, Path | None] = {"answer": answers, "label": labels}
    for against, table in given.items():
        if table:
            taken, strays = returns.take_back(promise.kit, log, table, against)
            say(f"{file} now has {plural(taken, against)} from {table}.")
            if strays:
                say(f"Left out, since the log lacks them: {plural(strays, 'row')}.")
    found = watched(promise, log)
    if sheet:
        count = returns.write_sheet(promise.kit, found.waiting, sheet)
        say(f"To fill in, skipping none: {sheet} has {plural(count, 'row')}.")
    if form == "json":
        click.echo(json.dumps(watch_page.as_json(found), indent=1))
    else:
        click.echo(watch_page.as_text(found))
    if found.alarms:
        sys.exit(ALARM)
