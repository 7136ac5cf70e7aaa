"""A new kit's first pins, baseline and reports, from pytest's own accept."""

import os
import subprocess
import sys
from pathlib import Path

from harness.errors import InputError
from harness.run.outcomes import accept_command
from harness.starter.host import PLUGIN


def accept_first(root: Path, kit: str, eval_module: str, *, whole: bool) -> None:
    """Run pytest without the host's settings and plugins, which could buy or delete."""
    command = [
        *(
            sys.executable,
            "-P",
            "-B",
            "-m",
            "pytest",
            eval_module,
            "--kit",
            kit,
            "--snapshot-update",
        ),
        *("-c", os.devnull, "--rootdir", str(root), "--confcutdir", str(root), "--noconftest"),
        *("--disable-plugin-autoload", "-p", "syrupy", "-p", PLUGIN, "-p", "no:cacheprovider"),
        # The pins of replies belong to the whole project, and a lost reply must not be accepted.
        *(() if whole else ("-m", "floors or probes or pins", "-k", "not test_reply_pins")),
        *("-q", "--tb=short", "--maxfail=3", "--color=no"),
    ]
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")}
    run = subprocess.run(
        command, cwd=root, env=environment, capture_output=True, text=True, errors="replace"
    )
    if run.returncode:
        print(run.stdout + run.stderr, file=sys.stderr)
        if whole:
            raise InputError("the project's first run failed, so it was not written")
        cause = f"the first run failed. Mend it, then accept: {accept_command(kit)}"
        raise InputError(cause, file=root)
