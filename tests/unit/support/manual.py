"""Follow a page of the manual: save the files that it prints, and run its commands."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

DOCS = Path(__file__).parents[3] / "docs"
# These come with other packages of this environment, and slow every start.
NO_OTHER_PLUGINS = "-p no:hypothesispytest -p no:anyio -p no:huggingface_hub -p no:platformdirs"
_BLOCK = re.compile(r"^(?:(Save as|Add to) `(.+?)`:\n\n)?```(\w*)\n((?s:.*?))^```$", re.MULTILINE)


def _as_a_user(folder):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment["PYTEST_ADDOPTS"] = NO_OTHER_PLUGINS
    output = {"text": True, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return {"shell": True, "cwd": folder, "env": environment, **output}


def shell(command, folder):
    """Run a line as a user would, with this environment's `harness` and `pytest`."""
    return subprocess.run(command, **_as_a_user(folder))


@contextmanager
def serving(command, folder):
    """The address that a command prints, while it serves the board."""
    with subprocess.Popen(f"exec {command} --port 0", **_as_a_user(folder)) as server:
        try:
            yield next(found[0] for line in server.stdout if (found := re.search(r"http\S+", line)))
        finally:
            server.terminate()


def follow(page, folder, *, whole=False, visit=None):
    """Do what stands above the page's first subheading, or the `whole` page. Returns all output.

    Each command must pass, unless it ends in `# fails`. A `text` block is from the output before
    it. `visit` gets the address of a `harness board` while that is up, and returns a page's text.
    """
    text, outputs = (DOCS / page).read_text("utf-8"), []
    for verb, name, language, body in _BLOCK.findall(text if whole else text.split("\n## ")[0]):
        if verb:
            path = folder / name
            before = path.read_text() if verb == "Add to" else ""
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(before + body)
        elif language == "sh":
            outputs.append("")
            for command in body.splitlines():
                if command.startswith("cd "):
                    folder = folder / command.removeprefix("cd ")
                elif command == "harness board":
                    with serving(command, folder) as address:
                        outputs[-1] += visit(address)
                else:
                    run = shell(command, folder)
                    assert run.returncode == command.endswith("# fails"), f"{command}\n{run.stdout}"
                    outputs[-1] += run.stdout
        elif language == "text":
            for line in body.splitlines():
                shown = re.search(rf"(?<!\w){re.escape(line)}", outputs[-1])
                assert shown, f"{line!r} is not in\n{outputs[-1]}"
        else:
            assert not language, f"{page} has a {language} block that nothing runs"
    assert outputs, f"{page} opens with no example"
    return "".join(outputs)
