"""The plugin's command-line options and markers."""

import argparse
import math
from dataclasses import dataclass

import pytest

from harness.run.options import BuyOptions
from harness.run.selection import Selection

MARKERS = {
    "floors": "a free arm on one pack",
    "paid": "a paid arm on one pack, replayed from the reply cache",
    "probes": "an arm on a pack that has a planted wording",
    "pins": "prompts, replies and committed reports, against their pinned copies",
    "labels": "the label gate, and the rebuilding of a generated corpus",
}
LIVE = "live"


def only_markers(expression: str) -> frozenset[str] | None:
    """The markers of an expression such as "floors or paid"; None for any other kind."""
    names = frozenset(name.strip() for name in expression.split(" or "))
    return names if names <= MARKERS.keys() else None


def _at_least(least: int, kind: type[int] | type[float] = int) -> "argparse._ActionType":
    def number(text: str) -> float:
        value = kind(text)
        if not least <= value < math.inf:
            raise argparse.ArgumentTypeError(f"must be {least} or more")
        return value

    return number


def add_options(parser: pytest.Parser) -> None:
    add = parser.getgroup("floors", "pytest-floors").addoption
    for name in ("kit", "arm", "model"):
        about = f"Only this {name}. Repeat it, or use commas, for several."
        add(f"--{name}", action="append", default=[], metavar="NAME", help=about)
    add("--limit", type=_at_least(1), metavar="N", help="Only each kit's first N packs.")
    add("--sample-packs", type=_at_least(1), metavar="N", help="Only a seeded sample of N packs.")
    add("--max-usd", type=_at_least(0, float), metavar="USD", help="Spend no more than this.")
    add("--max-calls", type=_at_least(0), metavar="N", help="Make no more calls than this.")
    add("--concurrency", type=_at_least(1), metavar="N", help="Calls in flight at once.")
    for flag, about in {
        "--run-paid": "Buy the replies that the cache lacks.",
        "--estimate": "Print what --run-paid would buy and its most cost. Buy and run nothing.",
        "--until-decided": "With --run-paid: stop buying as soon as the answer is known.",
        "--batch-api": "With --run-paid: buy through the batch interface, at its lower price.",
        "--only-stale": "Buy only for cases that the baseline has, and no new ones.",
        "--retry-set-aside": "Buy again the replies that were paid for and set aside.",
        "--drop-stale": "With --snapshot-update: let stale results become 'not measured'.",
    }.items():
        add(flag, action="store_true", help=about)


@dataclass(frozen=True, kw_only=True)
class Options:
    selection: Selection
    purchase: BuyOptions
    # With --run-paid, or --estimate.
    buying: bool
    estimate: bool
    only_stale: bool
    drop_stale: bool
    accepting: bool


def _names(given: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name.strip() for value in given for name in value.split(",")))


def read_options(config: pytest.Config) -> Options:
    given = config.option
    buying = given.run_paid or given.estimate
    return Options(
        selection=Selection(
            kits=_names(given.kit),
            arms=_names(given.arm),
            models=_names(given.model),
            limit=given.limit,
            sample=given.sample_packs,
            # Where -m would deselect a marker anyway, its cases need not be built.
            markers=only_markers(given.markexpr),
            recorded_models=not buying,
            variable_first=True,
        ),
        purchase=BuyOptions(
            max_usd=given.max_usd,
            max_calls=given.max_calls,
            concurrency=given.concurrency,
            retry_set_aside=given.retry_set_aside,
            until_decided=given.until_decided,
            batch_api=given.batch_api,
        ),
        buying=buying,
        estimate=given.estimate,
        only_stale=given.only_stale,
        drop_stale=given.drop_stale,
        accepting=getattr(given, "update_snapshots", False),
    )
