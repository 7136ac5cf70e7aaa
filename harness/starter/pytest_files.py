"""The files that put a kit under pytest, chosen so that a suite that is there keeps working."""

from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path

from harness.errors import InputError
from harness.starter import host
from harness.starter.template_files import fill

EVALS = "tests/evals"
# Only this project's settings collect a file of this name, so a suite around it never does.
_APART = "eval_*.py"
_LOAD = f"addopts = -p {host.PLUGIN}\n"
_GUARD = f"""
if "{host.PLUGIN}" not in sys.modules:
    pytest.skip("{host.PLUGIN} is not in conftest.py's pytest_plugins", allow_module_level=True)
"""


@dataclass(frozen=True)
class Wiring:
    eval_module: str
    files: dict[str, str] = field(default_factory=dict)
    advice: list[str] = field(default_factory=list)


def wire(root: Path, kit: str, module: str) -> Wiring:
    config, outer = host.config_in(root), host.outer_suite(root)
    loaded, has_suite = host.loads_plugin(root, config), any(host.suite_files(root))
    if not loaded:
        host.refuse_clash(root)
    files: dict[str, str] = {}
    advice: list[str] = []
    # `pytest_plugins` is an error in a conftest.py that an outer suite comes upon.
    if not loaded and not outer and not (root / "conftest.py").exists():
        files["conftest.py"], loaded = fill("conftest.py.in", kit=kit), True
    if config is None:
        if has_suite:
            _refuse_to_shadow(root)
        apart = bool(outer) and not has_suite
        lines = "" if loaded else _LOAD
        lines += f"python_files = test_*.py {_APART}\n" if apart else ""
        files["pytest.ini"], loaded = fill("pytest.ini.in") + lines, True
    else:
        apart = _APART in config.words("python_files")
    path = f"{EVALS}/{'eval' if apart else 'test'}_{module}.py"
    if apart and outer:
        advice.append(f"Run pytest from this folder. The suite in {outer} does not run these kits.")
    if config:
        advice += [] if loaded else [_how_to_load(root, config)]
        advice += _how_to_collect(root, config, path)
    # Until the plugin is loaded, the module must not fail the suite that collects it.
    imports = "import pytest\n" if loaded else f"import sys\n\nimport pytest\n{_GUARD}"
    files[path] = fill("eval.py.in", kit=kit, imports=imports)
    return Wiring(path, files, advice)


def _refuse_to_shadow(root: Path) -> None:
    if above := next(filter(None, map(host.config_in, root.parents)), None):
        cause = f"the tests here use {above.file}, which a pytest.ini would hide"
        raise InputError(f"{cause}; {host.elsewhere(root)}", file=root)


def _how_to_load(root: Path, config: host.Config) -> str:
    conftest = root / "conftest.py"
    if not conftest.exists():
        return f"To run the kit, add `-p {host.PLUGIN}` to addopts in {config.file.name}."
    if b"pytest_plugins" in conftest.read_bytes():
        return f'To run the kit, add "{host.PLUGIN}" to pytest_plugins in conftest.py.'
    return f'To run the kit, add this line to conftest.py: pytest_plugins = ["{host.PLUGIN}"]'


def _how_to_collect(root: Path, config: host.Config, path: str) -> list[str]:
    advice, file = [], Path(path)
    places = [str(Path(place)) for place in config.words("testpaths")]
    covered = any(fnmatch(str(step), place) for step in (file, *file.parents) for place in places)
    # Where no entry of testpaths exists, pytest searches the whole folder.
    if not covered and any(Path(place).is_absolute() or any(root.glob(place)) for place in places):
        advice.append(f"To run the kit, add {EVALS} to testpaths in {config.file.name}.")
    patterns = config.words("python_files")
    if patterns and not any(file.match(pattern) for pattern in patterns):
        advice.append(f"To run the kit, add {file.name} to python_files in {config.file.name}.")
    return advice
