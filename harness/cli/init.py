"""`harness init`: start a project, or add a kit to one."""

import shlex
from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--kit",
    metavar="NAME",
    help="Copy this shipped kit, or give one of DIR's own a test. Default: a small kit to edit.",
)
def init(folder: Path, kit: str | None) -> None:
    """Start a project in DIR. No file that is there is overwritten."""
    from harness.starter.kits import STARTER
    from harness.starter.start import start

    started = start(folder, STARTER if kit is None else kit)
    for verb, names in (("wrote", started.written), ("kept ", started.kept)):
        for name in names:
            click.echo(f"{verb} {name}")
    if started.advice:
        click.echo("\nLeft for you:")
        for line in started.advice:
            click.echo(f"- {line}")
    move = "" if folder.resolve() == Path.cwd() else f"cd {shlex.quote(str(folder))} && "
    click.echo(f"\nNext: {move}pytest -m floors")
