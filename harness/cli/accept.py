"""`harness accept`: make what the kits now give the baseline."""

import subprocess
import sys

import click


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
def accept(options: tuple[str, ...]) -> None:
    """Run every case, and accept its grades, pins and reports.

    OPTIONS go to pytest: --kit NAME, --model NAME, --run-paid, --only-stale, --drop-stale, and any
    of its own. Nothing is bought without --run-paid.
    """
    from harness.project import Project

    project = Project.existing()
    # Through pytest, since a project's own fixtures and assertions are part of its results.
    everything = ("-q", "-m", "floors or paid or probes or pins", "--snapshot-update")
    command = [sys.executable, "-P", "-m", "pytest", *everything, *options]
    sys.exit(subprocess.run(command, cwd=project.root).returncode)
