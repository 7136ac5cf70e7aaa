"""`harness accept`: make what the kits now give the baseline."""

import subprocess
import sys

import click

from harness.errors import InputError


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
def accept(options: tuple[str, ...]) -> None:
    """Run every case, and accept its grades, pins and reports. It also writes each report as HTML.

    OPTIONS go to pytest: --kit NAME, --model NAME, --run-paid, --only-stale, --drop-stale, and any
    of its own. Nothing is bought without --run-paid.
    """
    from harness.project import Project
    from harness.run.accepting import accepted_runs
    from harness.run.mailed_report import write_accepted

    project = Project.existing()
    # Through pytest, since a project's own fixtures and assertions are part of its results.
    everything = ("-q", "-m", "floors or paid or probes or pins", "--snapshot-update")
    command = [sys.executable, "-P", "-m", "pytest", *everything, *options]
    if status := subprocess.run(command, cwd=project.root).returncode:
        sys.exit(status)
    for run in accepted_runs(project):
        try:
            click.echo(f"Report to mail: {write_accepted(project, run)}")
        except InputError as error:  # As of a kit that --kit left out, whose data is not here.
            click.echo(f"{run.info.name} has no HTML report: {error}", err=True)
