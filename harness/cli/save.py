"""`harness save`: one arm of a project, as a folder that needs no project and no data."""

from __future__ import annotations

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from harness.run.saving.manifest import Manifest

Command = TypeVar("Command", bound=Callable[..., Any])


def saving_options(command: Command) -> Command:
    encoder = "Put the sentence encoder inside the saved folder, for a machine with no network."
    examples = "Save a prompt even though it quotes rows of your data."
    command = click.option("--with-examples", is_flag=True, help=examples)(command)
    return click.option("--with-encoder", is_flag=True, help=encoder)(command)


@click.command()
@click.argument("kit")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--arm", help="Default: the one that the accepted report says to use.")
@click.option("--model", help="A model's name, for an arm that calls one. Default: the project's.")
@saving_options
def save(
    kit: str,
    folder: Path,
    *,
    arm: str | None,
    model: str | None,
    with_encoder: bool,
    with_examples: bool,
) -> None:
    """Save an arm as a folder that needs no project and no data.

    KIT is a kit's name, or the folder of a project with one kit. DIR is a new or empty folder, or
    one that was saved before.
    """
    from harness.run.answerer import find_kit
    from harness.run.saving.choosing import from_project
    from harness.run.saving.writing import check_target, write_folder

    check_target(folder)
    bundle = from_project(*find_kit(kit), arm, model, with_examples=with_examples)
    click.echo(next_commands(write_folder(bundle, folder, with_encoder=with_encoder), folder))


def next_commands(manifest: Manifest, folder: Path) -> str:
    from harness.run.saving.card_page import answer_command
    from harness.run.saving.manifest import CARD

    named = shlex.quote(str(folder))
    lines = [
        f"Saved {manifest.card.arm} in {folder}. Its card is {folder / CARD}.",
        f"To answer new rows: {answer_command(manifest, named)} --log answered.jsonl",
        f"To see if it is still right: harness watch {named} answered.jsonl",
    ]
    return "\n".join(lines)
