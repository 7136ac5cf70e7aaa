"""Follow a page of the manual: save the files that it prints, and run its commands."""

import os
import re
import subprocess
import sys
from pathlib import Path

DOCS = Path(__file__).parents[3] / "docs"
_BLOCK = re.compile(r"^(?:(Save as|Add to) `(.+?)`:\n\n)?```(\w*)\n((?s:.*?))^```$", re.MULTILINE)


def shell(command, folder):
    """Run a line as a user would, with this environment's `harness` and `pytest`."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    # A user's environment has no hypothesis or anyio plugin, and they slow every start.
    environment["PYTEST_ADDOPTS"] = "-p no:hypothesispytest -p no:anyio"
    return subprocess.run(
        command,
        shell=True,
        cwd=folder,
        env=environment,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )


def follow(page, folder):
    """Yields each command once it has passed. A `text` block is from the output before it."""
    output = ""
    for verb, name, language, body in _BLOCK.findall((DOCS / page).read_text("utf-8")):
        if verb:
            path = folder / name
            before = path.read_text() if verb == "Add to" else ""
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(before + body)
        elif language == "sh":
            output = ""
            for command in body.splitlines():
                if command.startswith("cd "):
                    folder = folder / command.removeprefix("cd ")
                    continue
                run = shell(command, folder)
                assert run.returncode == 0, f"{command}\n{run.stdout}"
                output += run.stdout
                yield command
        elif language == "text":
            for line in body.splitlines():
                assert re.search(rf"\b{re.escape(line)}", output), f"{line!r} is not in\n{output}"
        else:
            assert not language, f"{page} has a {language} block that nothing runs"
