"""The options of every command that can buy replies."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

# All but the first two are the parts of a `BuyOptions`.
_OPTIONS = (
    click.option("--run-paid", is_flag=True, help="Buy the replies that are missing."),
    click.option("--estimate", is_flag=True, help="Say what --run-paid would cost, and stop."),
    click.option("--max-usd", type=click.FloatRange(min=0), help="Spend no more than this."),
    click.option("--max-calls", type=click.IntRange(min=0), help="Make no more calls than this."),
    click.option("--concurrency", type=click.IntRange(min=1), help="How many calls at once."),
    click.option("--retry-set-aside", is_flag=True, help="Buy again what was set aside."),
    click.option("--batch-api", is_flag=True, help="Buy through the batch interface, for less."),
)


def buying_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
