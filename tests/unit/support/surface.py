"""The public surface as plain data.

`python surface.py` prints the part that the manual shows, to be kept with a release.
"""

import dataclasses
import importlib
import inspect
import json
import re
import subprocess
import sys
import tempfile
from importlib.resources import files
from pathlib import Path


def parameters(function):
    """Each parameter's name, how it may be passed, and its default if that is a plain value."""
    found = []
    for parameter in inspect.signature(function).parameters.values():
        default = parameter.default
        plain = isinstance(default, str | int | float | tuple | None)
        shown = "required" if default is parameter.empty else repr(default) if plain else "given"
        found.append([parameter.name, parameter.kind.name, shown])
    return found


def _described(value):
    if not inspect.isclass(value):
        return {"()": parameters(value)} if inspect.isroutine(value) else {}
    ours = [base for base in value.__mro__ if base.__module__.startswith("harness")]
    members = {name: item for base in ours[::-1] for name, item in vars(base).items()}
    if dataclasses.is_dataclass(value):
        members = dict.fromkeys(field.name for field in dataclasses.fields(value)) | members
    found = {
        name: parameters(item) if inspect.isfunction(item) else []
        for name, item in members.items()
        if not name.startswith("_")
    }
    if members.keys() & {"__init__", "__new__"}:
        found["()"] = parameters(value)
    return found


def names():
    modules = [importlib.import_module(name) for name in ("harness", "harness.toolkit")]
    return {
        f"{module.__name__}.{name}": _described(getattr(module, name))
        for module in modules
        for name in module.__all__
    }


def kits():
    import pkgutil

    import harness.kits

    modules = [
        f"harness.kits.{found.name}" for found in pkgutil.iter_modules(harness.kits.__path__)
    ]
    shipped = {module: importlib.import_module(module).kit for module in modules}
    return [
        f"{module} {kit.name} {arm.name}" for module, kit in shipped.items() for arm in kit.arms
    ]


def commands():
    from harness.cli import main

    found = []
    for name, command in main.commands.items():
        for parameter in command.params:
            found += [f"{name} {option}" for option in parameter.opts]
            choices = getattr(parameter.type, "choices", ())
            found += [f"{name} {parameter.opts[0]} {choice}" for choice in choices]
    return found


def routes():
    from harness.board.app import create_app
    from harness.board.pages import KIT_PAGES

    with tempfile.TemporaryDirectory() as folder:
        urls = create_app(Path(folder)).url_map
    rules, serves = urls.iter_rules(), urls.bind("localhost").test
    found = [f"{method} {rule.rule}" for rule in rules for method in rule.methods & {"GET", "POST"}]
    # One rule serves every static file.
    static = (f"/{file.name}" for file in (files("harness.board") / "static").iterdir())
    found += [f"GET {path}" for path in static if serves(path)]
    return [*found, *(f"GET /kits/<kit>/{page}" for page in KIT_PAGES)]


def plugin():
    """Options, markers and fixtures, as pytest itself lists them."""

    def listed(flag, *plugins):
        command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", flag, *plugins]
        with tempfile.TemporaryDirectory() as folder:
            lines = subprocess.check_output(command, cwd=folder, text=True).splitlines()
        if flag == "--help":
            return {line.split()[0] for line in lines if line.startswith("  --")}
        if flag == "--markers":
            return {line.partition(":")[0] for line in lines if line.startswith("@")}
        return {f"fixture {line.split()[0]}" for line in lines if " -- " in line}

    flags = ("--help", "--markers", "--fixtures")
    return [name for flag in flags for name in listed(flag, "-p", "harness.plugin") - listed(flag)]


LISTS = {"kits": kits, "commands": commands, "routes": routes, "plugin": plugin}
# The manual has these words, but not as the members that share their spelling.
WORDS_FOR_SOMETHING_ELSE = {"columns", "content", "corrected", "counts", "details", "documents"}
WORDS_FOR_SOMETHING_ELSE |= {"fit", "notices", "paid", "plan", "run"}


def shown_in_the_manual():
    """`names()`, less the members and keyword arguments that no page for users spells as code."""
    root = Path(__file__).parents[3]
    pages = [root / "README.md", *(root / "docs").rglob("*.md")]
    text = "".join(page.read_text("utf-8") for page in pages if page.name != "architecture.md")
    code = " ".join(re.findall(r"```.*?```|`[^`]+`", text, re.DOTALL))
    words = {"()", *re.findall(r"\w+", code)} - WORDS_FOR_SOMETHING_ELSE
    found = {}
    for name, members in names().items():
        found[name] = {member: members[member] for member in members if member in words}
        if name in ("harness.Result", "harness.KeyedPack"):  # Only the harness makes these.
            del found[name]["()"]
        elif name == "harness.Prompt":
            found[name]["()"] = [given for given in members["()"] if given[0] in words]
    return found


if __name__ == "__main__":
    shown = shown_in_the_manual()
    lines = [f"{json.dumps(name)}: {json.dumps(parts)}" for name, parts in shown.items()]
    lines += [f'"{name}": {json.dumps(sorted(set(find())))}' for name, find in LISTS.items()]
    print("{", ",\n".join(lines), "}", sep="\n")
