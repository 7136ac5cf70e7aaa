"""`harness answer`: answer packs that have no key."""

import json
from pathlib import Path

import click


@click.command()
@click.argument("kit")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--arm", help="Default: the kit's bar floor.")
@click.option("--format", "form", type=click.Choice(["jsonl"]), default="jsonl")
def answer(kit: str, files: tuple[Path, ...], arm: str | None, form: str) -> None:
    """Answer your own packs."""
    from harness.core.errors import InputError
    from harness.core.station import settle
    from harness.pipeline.cases import Case
    from harness.pipeline.replay import NOTHING, answering
    from harness.project import Project
    from harness.project.sources import read_pack, sources

    job = Project.find().kit(kit)
    chosen = job.arm(arm) if arm else job.bar_floor
    for source in (source for file in files for source in sources(file)):
        if isinstance(source, InputError):
            raise source
        case = Case(job, read_pack(job, source), chosen)
        settled = settle(job, case.pack, answering(case, NOTHING))
        if settled.error:
            raise settled.error
        click.echo(json.dumps({"file": str(source.file), **settled.rechecked}))
