"""`harness prune`: the only command that deletes a reply."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from harness.words import dollars, plural

if TYPE_CHECKING:
    from harness.run.pruning import Pruning, UnusedReply


@click.command()
@click.option("--yes", is_flag=True, help="Delete them. Without this, they are only listed.")
@click.option(
    "--model",
    "retired",
    metavar="NAME",
    multiple=True,
    help="Also prune this model, which is not configured here. Replies in a baseline still stay.",
)
def prune(yes: bool, retired: tuple[str, ...]) -> None:
    """List or delete the replies and pins that no baseline or current prompt uses."""
    from harness.project import Project
    from harness.run import pruning

    project = Project.find()
    found = pruning.find_unused(project, retired)
    for line in (*_unused(found, project.root), *_kept(found)):
        click.echo(line)
    if found.empty:
        click.echo("Nothing to prune.")
    elif yes:
        pruning.prune(project, found)
        click.echo("Deleted.")
    else:
        click.echo("Nothing was deleted. To delete these, add --yes.")


def _replies(count: int) -> str:
    return plural(count, "reply", "replies")


def _cost(replies: Sequence[UnusedReply]) -> str:
    known = [reply.usd for reply in replies if reply.usd is not None]
    if not known:
        return "of unknown cost"
    bought, unknown = f"bought for {dollars(sum(known))}", len(replies) - len(known)
    return f"{bought} ({unknown} of unknown cost)" if unknown else bought


def _unused(found: Pruning, root: Path) -> Iterator[str]:
    def shown(path: Path) -> str:
        return path.relative_to(root).as_posix()

    yield from (shown(reply.path) for reply in found.replies)
    yield from map(shown, found.prompt_pins)
    for path, left in found.reply_pins.items():
        yield shown(path) + ("" if left is None else " (only the lines of unused replies)")
    for folder in sorted({reply.folder for reply in found.replies}):
        replies = [reply for reply in found.replies if reply.folder == folder]
        yield f"{folder}: {_replies(len(replies))} unused, {_cost(replies)}."


def _kept(found: Pruning) -> Iterator[str]:
    for folder, count in found.unjudged.items():
        yield (
            f"{folder}: {_replies(count)} kept, since this model is not configured here and its "
            f"prompts are unknown. To prune it anyway, add --model {folder}"
        )
    if found.unfinished:
        yield (
            f"Pipelines have yet to answer {plural(found.unfinished, 'case')}, probes included. "
            "Until they have, all their replies are kept, since those may need any."
        )
    if found.retired_arms:
        yield (
            f"The baseline keeps replies of arms that are gone: {', '.join(found.retired_arms)}. "
            "To free them, delete those arms' files in snapshots/grades."
        )
