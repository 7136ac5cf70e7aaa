"""`harness generate`: build a kit's corpus from a seed."""

from pathlib import Path

import click


@click.command()
@click.argument("kit")
@click.option("--seed", type=int, help="Default: that of the corpus in --out, else the kit's.")
@click.option(
    "--count", type=click.IntRange(1, 100_000), help="How many packs. Default: as --seed."
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write. Default: the kit's corpus.",
)
def generate(kit: str, seed: int | None, count: int | None, out: Path | None) -> None:
    """Build a corpus: packs, their key and a manifest."""
    from harness.data.generated import build_corpus, read_manifest, write_corpus
    from harness.project import Project

    project = Project.find()
    folder = out or project.packs_path(kit)
    if earlier := read_manifest(folder):
        seed = earlier.seed if seed is None else seed
        count = count or earlier.count
    write_corpus(folder, build_corpus(project.kit(kit), seed, count))
    made = read_manifest(folder)
    assert made is not None
    click.echo(f"{made.count} packs from seed {made.seed} in {folder} (digest {made.digest[:12]})")
