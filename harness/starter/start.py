"""Plan every file, check that nothing is in the way, then write those that are not there."""

import os
import subprocess
import sys
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from harness.data.generated import build_corpus, write_corpus
from harness.errors import InputError
from harness.project import Project
from harness.project.settings import FILE
from harness.records import baseline
from harness.run.outcomes import LABEL_FIRST, accept_command
from harness.run.pins import PROMPTS
from harness.starter import host, kits, workflows
from harness.starter.pytest_files import wire
from harness.starter.template_files import fill

_GIT_FILES = {".gitignore": "gitignore", ".gitattributes": "gitattributes"}


@dataclass(frozen=True)
class Started:
    """Paths in the project, a folder standing for all its files, and what is left to do."""

    written: list[str]
    kept: list[str]
    advice: list[str]


def start(folder: Path, kit: str = kits.STARTER, *, kept_as: str = "") -> Started:
    """Make the folder a project.

    One that is to be `kept_as` another name has its kit and replies, and all of it is accepted.
    """
    root = folder.resolve()
    project = Project(root)
    table = project.settings.kits.get(kit)
    if table is None:
        kits.check_name(kit)
    module = table.module if table else kits.free_module(root, kit)
    wiring = wire(root, kit, module.rpartition(".")[2])
    repository = host.repository_of(root)

    files = {FILE: fill("harness.toml.in") + _table(kit, module), **wiring.files}
    files |= {name: fill(template) for name, template in _GIT_FILES.items()}
    place = root.with_name(kept_as) if kept_as and root != repository else root
    address = workflows.installed_from()
    files |= workflows.workflows(folder=place.relative_to(repository).as_posix(), address=address)
    files[workflows.REQUIREMENTS] = workflows.requirements(address)
    if module.startswith(kits.usual_module(kit)) and not kits.has_module(root, module):
        files |= kits.kit_files(kit, module)
    packs = project.packs_path(kit) if table else root / "corpora" / kit
    needs_packs = not (table and table.packs) and not packs.exists()
    if needs_packs and kit == kits.STARTER:
        files |= kits.starter_corpus()

    accepted = (root / baseline.FOLDER / kit / baseline.HEADER).exists()
    _refuse_obstacles(root, files, [] if accepted else list(_others_reports(root, kit, not table)))
    written = []
    if table is None and project.file.exists():
        _add_table(project.file, _table(kit, module))
        written.append(f"{FILE}: [kits.{kit}], added at its end")
        del files[FILE]
    new = [name for name, text in files.items() if _create(root / name, text)]
    written += dict.fromkeys(_shown(name, module) for name in new)
    if needs_packs and kit != kits.STARTER:
        write_corpus(packs, build_corpus(Project(root).kit(kit)))
        written.append(f"corpora/{kit}/")
    if not accepted:
        accept_first(root, kit, wiring.eval_module, whole=bool(kept_as))
        written += [f"{PROMPTS}/{kit}/", f"{baseline.FOLDER}/{kit}/", f"reports/{kit}.md"]
    advice = [*wiring.advice, *_git_advice(root), *_ci_advice(root, repository)]
    return Started(written, [name for name in files if name not in new], advice)


def accept_first(root: Path, kit: str, eval_module: str, *, whole: bool) -> None:
    """Run pytest without the host's settings and plugins, which could buy or delete."""
    command = [
        *(sys.executable, "-P", "-B", "-m", "pytest", eval_module, "--kit", kit),
        *("-c", os.devnull, "--rootdir", str(root), "--confcutdir", str(root), "--noconftest"),
        *("--disable-plugin-autoload", "-p", "syrupy", "-p", host.PLUGIN, "-p", "no:cacheprovider"),
        # The pins of replies belong to the whole project, and a lost reply must not be accepted.
        *(() if whole else ("-m", "floors or probes or pins", "-k", "not test_reply_pins")),
        *("--snapshot-update", "-q", "--tb=short", "--maxfail=3", "--color=no"),
    ]
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")}
    run = subprocess.run(
        command, cwd=root, env=environment, capture_output=True, text=True, errors="replace"
    )
    # New rows that wait for labels leave the accepted verdict as it is.
    if run.returncode not in (0, LABEL_FIRST):
        print(run.stdout + run.stderr, file=sys.stderr)
        if whole:
            raise InputError("the project's first run failed, so it was not written")
        cause = f"the first run failed. Mend it, then accept: {accept_command(kit)}"
        raise InputError(cause, file=root)


def _table(kit: str, module: str) -> str:
    return f'\n[kits.{kit}]\nmodule = "{module}"\n'


def _shown(name: str, module: str) -> str:
    bulk = name.startswith((f"{module}/", "corpora/"))
    return f"{name.rpartition('/')[0]}/" if bulk else name


def _create(path: Path, text: str) -> bool:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(text.encode())
    except FileExistsError:
        return False
    return True


def _add_table(file: Path, table: str) -> None:
    """Append a kit's table, so that every byte that is there stays as it is."""
    try:
        tomllib.loads(file.read_bytes().decode("utf-8-sig") + "\n" + table)
    except ValueError:
        wanted = " with ".join(table.strip().split("\n"))
        raise InputError(f"add {wanted} to this file, then run this again", file=file) from None
    with file.open("ab") as opened:
        opened.write(table.encode())


def _others_reports(root: Path, kit: str, is_new: bool) -> Iterator[Path]:
    """Files that the first run would replace, and that the harness did not write."""
    reports = root / "reports"
    if is_new:
        yield from reports.glob(f"{kit}.*")
        yield from reports.glob(f"history/{kit}.jsonl")
        yield from reports.glob(f"history/{kit}/*")
        yield from (root / PROMPTS / kit).glob("*")
    if not (root / baseline.FOLDER).exists():
        yield from reports.glob("summary.md")
    if not (reports / "latest" / "run.jsonl").exists() or not (root / FILE).exists():
        yield from reports.glob("latest/*")


def _refuse_obstacles(root: Path, files: Mapping[str, str], in_the_way: list[Path]) -> None:
    if in_the_way:
        cause = f"the harness keeps a file of its own here; {host.elsewhere(root)}"
        raise InputError(cause, file=in_the_way[0])
    outputs = ("corpora/*", "reports/latest/*", f"{PROMPTS}/*", f"{baseline.FOLDER}/*")
    for folder in sorted(
        {parent for name in (*files, *outputs) for parent in (root / name).parents}
    ):
        if folder.exists() and not folder.is_dir():
            raise InputError("is a file where a folder is needed; nothing was written", file=folder)


def _git_advice(root: Path) -> Iterator[str]:
    for name, template in _GIT_FILES.items():
        lines = (root / name).read_text("utf-8-sig", "replace").splitlines()
        have = {line.strip().strip("/") for line in lines}
        wanted = [line for line in fill(template).splitlines() if not line.startswith("#")]
        if lacking := [line for line in wanted if line.strip("/") not in have]:
            yield f"Add these lines to {name}:" + "".join(f"\n    {line}" for line in lacking)


def _ci_advice(root: Path, repository: Path) -> Iterator[str]:
    required = (root / workflows.REQUIREMENTS).read_bytes()
    if workflows.FILL_IN.encode() in required:
        yield (
            f"For CI, fill in the marked line of {workflows.REQUIREMENTS} with a git or https "
            "address of pytest-floors. It is not on PyPI, and this copy came from no such address."
        )
    elif b"git+https:" in required:
        yield (
            f"For CI, if the repository in {workflows.REQUIREMENTS} is private, "
            f"add a secret {workflows.TOKEN} that can read it."
        )
    if repository != root:
        yield f"For CI, move .github/workflows/* to {repository / '.github' / 'workflows'}."
