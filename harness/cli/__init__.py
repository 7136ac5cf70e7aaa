"""The `harness` command. Each subcommand imports what it needs when it runs."""

import io
import sys
from typing import Any

import click

from harness.cli.accept import accept
from harness.cli.answer import answer
from harness.cli.board import board
from harness.cli.compare import compare
from harness.cli.cost import cost
from harness.cli.diff import diff
from harness.cli.generate import generate
from harness.cli.init import init
from harness.cli.label import label
from harness.cli.prune import prune
from harness.cli.save import save
from harness.cli.watch import watch
from harness.errors import InputError

MISTAKE = 2


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            # Redirected output on Windows has a code page, which lacks most of the world's letters.
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(str(error), err=True)
        except OSError as error:
            if isinstance(error, BrokenPipeError):
                raise
            click.echo(str(InputError(error.strerror or str(error), file=error.filename)), err=True)
        sys.exit(MISTAKE)


@click.group(
    cls=_Group,
    commands=[
        accept,
        answer,
        board,
        compare,
        cost,
        diff,
        generate,
        init,
        label,
        prune,
        save,
        watch,
    ],
)
@click.version_option(package_name="pytest-floors")
def main() -> None:
    """Find out whether a language model beats free code at your job, and what the gain costs."""
