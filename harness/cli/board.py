"""`harness board`: the local web page."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from harness.board.paid_calls import BoardBudget

port_option = click.option(
    "--port", type=click.IntRange(0, 65535), default=8321, help="0 takes any free port."
)


@click.command()
@port_option
@click.option("--run-paid", is_flag=True, help='Let "Ask the model" make calls.')
@click.option("--model", help="The model to ask. Default: the project's.")
@click.option("--max-usd", type=click.FloatRange(min=0), help="A cap on all that the board spends.")
@click.option("--max-calls", type=click.IntRange(min=0), help="A cap on all of the board's calls.")
@click.option(
    "--export",
    "folder",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="Write the read-only pages there as static files, and stop.",
)
@click.option("--nicknames", is_flag=True, help="With --export: show models by their nicknames.")
def board(
    port: int,
    run_paid: bool,
    model: str | None,
    max_usd: float | None,
    max_calls: int | None,
    folder: Path | None,
    nicknames: bool,
) -> None:
    """See every pack, arm and miss in a browser."""
    import math

    from harness.errors import InputError
    from harness.project import Project

    if nicknames and folder is None:
        raise InputError("--nicknames is for an export; add --export DIR")
    if run_paid and folder is not None:
        raise InputError("an export makes no calls; leave out --run-paid")
    if max_usd is not None and not math.isfinite(max_usd):
        raise InputError("--max-usd must be a number of dollars")
    project = Project.existing()
    if folder is not None:
        from harness.board.export import export

        pages = export(project.root, folder, nicknames=nicknames)
        click.echo(f"Wrote {pages:,} pages. Open {folder / 'index.html'}")
        return

    from harness.board.paid_calls import BoardBudget

    name = project.models.get(model).name if model else None
    budget = BoardBudget(run_paid=run_paid, model_name=name, max_usd=max_usd, max_calls=max_calls)
    serve(project.root, budget, port)


def serve(root: Path, budget: BoardBudget, port: int, page: str = "/") -> None:
    """Run a project's board until Ctrl-C, and print the address of one of its pages."""
    from harness.board.app import create_app, listen
    from harness.board.login import project_token

    click.echo("Reading the records…", err=True)
    token = project_token(root)
    server = listen(create_app(root, budget, prepared=True), port, token)
    paid = "Paid calls are on." if budget.run_paid else "It makes no paid calls."
    click.echo(f"The board is at http://{server.host}:{server.port}{page}?token={token}")
    click.echo(f"{paid} Ctrl-C stops it.")
    with server, suppress(KeyboardInterrupt):
        server.serve_forever()
    budget.close()
