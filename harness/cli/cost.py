"""`harness cost`: what has been spent, and what the same tokens would cost elsewhere."""

import click


@click.command()
@click.option(
    "--model",
    "names",
    multiple=True,
    metavar="NAME",
    help="Show this model's settings and project onto it; repeatable. "
    "By default, the default model's settings, and projections onto every paid model.",
)
@click.option("--packs", type=click.IntRange(1), default=1000, show_default=True, help="Volume.")
@click.option("--calls", type=click.IntRange(1), help="Project so many calls instead of packs.")
@click.option("--cancel-batches", is_flag=True, help="Stop every batch that is outstanding.")
def cost(names: tuple[str, ...], packs: int, calls: int | None, cancel_batches: bool) -> None:
    """Show spend so far, where each setting came from, and projections."""
    from harness.calls.outstanding import outstanding
    from harness.cli.spending import sections
    from harness.project import Project

    project = Project.find()
    batches = outstanding([project.cache, project.own_cache])
    if cancel_batches:
        from harness.calls.batches.collector import cancel_all

        for outcome in cancel_all(batches, list(project.models.by_name.values())):
            click.echo(outcome)
        next_step = "The next buying run collects what had finished."
        click.echo(next_step if batches else "No batch is outstanding.")
        return
    named = [project.models.get(name) for name in dict.fromkeys(names)]
    click.echo("\n\n".join(sections(project, batches, named, packs, calls)))
