"""What is in and around a folder already: pytest settings, a conftest.py, other people's tests."""

import configparser
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.errors import InputError
from harness.project.settings import read_toml

PLUGIN = "harness.plugin"

# In pytest's order: the first that has the section is the only one read.
_SECTIONS = {
    "pytest.toml": "pytest",
    ".pytest.toml": "pytest",
    "pytest.ini": "pytest",
    ".pytest.ini": "pytest",
    "pyproject.toml": "tool.pytest",
    "tox.ini": "pytest",
    "setup.cfg": "tool:pytest",
}
_TEST_FILE = re.compile(r"conftest\.py|test_.*\.py|.*_test\.py")
_NOT_COLLECTED = {"build", "dist", "node_modules", "venv", "__pycache__"}
_CLASH = re.compile(
    r"""addoption\(\s*(?:["']-\w["'],\s*)?["']
        (--(?:kit|arm|model|limit|estimate|concurrency|run-paid|max-usd|max-calls))["']
      | @?pytest\.(mark\.(?:live|kit))\b""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Config:
    """A file that pytest takes its settings from."""

    file: Path
    values: Mapping[str, Any]

    def words(self, name: str) -> list[str]:
        value = self.values.get(name, [])
        return value.split() if isinstance(value, str) else [str(word) for word in value]


def _text(path: Path) -> str:
    return path.read_text("utf-8-sig", "replace") if path.is_file() else ""


def _section(file: Path, name: str) -> Mapping[str, Any] | None:
    if file.suffix == ".toml":
        found: Any = read_toml(file)
        for step in name.split("."):
            found = found.get(step) if isinstance(found, dict) else None
        return found.get("ini_options", found) if isinstance(found, dict) else None
    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        parser.read_string(_text(file))
    except configparser.Error as error:
        line = getattr(error, "lineno", None)
        raise InputError("cannot be read as an ini file", file=file, line=line) from None
    return {key: value or "" for key, value in parser[name].items()} if name in parser else None


def config_in(folder: Path) -> Config | None:
    for name, section in _SECTIONS.items():
        if (file := folder / name).is_file():
            values = _section(file, section)
            # A file named for pytest counts even when it is empty.
            if values is not None or "pytest" in name:
                return Config(file, values or {})
    return None


def loads_plugin(folder: Path, config: Config | None) -> bool:
    in_conftest = re.search(rf"""^[^#\n]*["']{PLUGIN}["']""", _text(folder / "conftest.py"), re.M)
    options = config.words("addopts") if config else []
    return bool(in_conftest) or any(word.endswith(PLUGIN) for word in options)


def suite_files(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(
            name
            for name in folders
            if not (name.startswith(".") or name in _NOT_COLLECTED)
            and not Path(parent, name, "pyvenv.cfg").exists()
        )
        yield from (Path(parent, name) for name in sorted(files) if _TEST_FILE.fullmatch(name))


def refuse_clash(folder: Path) -> None:
    """Refuse a suite whose own options or markers the plugin would take over."""
    for path in suite_files(folder):
        if clash := _CLASH.search(text := _text(path)):
            raise InputError(
                f"this suite has its own {clash[1] or clash[2]}, and so has the plugin; "
                f"{elsewhere(folder)}",
                file=path,
                line=text.count("\n", 0, clash.start()) + 1,
            )


def elsewhere(folder: Path) -> str:
    return f"nothing was written. Use a folder of its own: harness init {folder / 'evals'}"


def outer_suite(folder: Path) -> Path | None:
    """The nearest folder above from which a run of pytest would walk into this one."""
    shared = {Path.home().resolve(), Path(tempfile.gettempdir()).resolve(), Path(folder.anchor)}
    signs = (*_SECTIONS, "conftest.py", "setup.py", "tests", "test", "test_*.py", "*_test.py")
    for parent in folder.parents:
        found = (path for sign in signs for path in parent.glob(sign))
        if parent not in shared and any(found):
            return parent
    return None


def repository_of(folder: Path) -> Path:
    return next((path for path in (folder, *folder.parents) if (path / ".git").exists()), folder)
