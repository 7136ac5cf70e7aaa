"""The project that `harness label` opens. Asking again updates it, and keeps its labels."""

import json
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory

from harness.core.files import copy_file, write_atomic
from harness.core.folders import check_replaceable, drafting
from harness.core.kit import Kit
from harness.errors import InputError
from harness.project import Project
from harness.project.project import LABELS, OWN
from harness.project.settings import FILE, as_toml, read_toml
from harness.records.header import dump_info
from harness.starter.compare_options import CompareOptions, stakes_of
from harness.starter.comparison import prepare
from harness.starter.kept_project import write_job
from harness.starter.label_columns import LabelColumn
from harness.starter.pytest_files import wire
from harness.starter.start import accept_first, start
from harness.starter.template_files import fill
from harness.values.annotations import record_of

# A digest of each file as it was last written, which tells an edit from an old version.
_WRITTEN = f"{OWN}/written-for-labels.json"
_PRICES = ("volume", "error_cost", "false_positive_cost", "false_negative_cost", "positive")


def project_to_label(asked: CompareOptions, out: Path | None) -> tuple[Path, list[str]]:
    """The project's folder, and what was inferred for it, as lines for the terminal."""
    source = Project(asked.file) if (asked.file / FILE).is_file() else None
    logs = [name for name in source.kit_names if source.table(name).agreement] if source else []
    if source and not logs:
        if out or asked != CompareOptions(file=asked.file, labels=(), to_label=True):
            cause = "a project has its own settings; give its table again, with these options"
            raise InputError(cause, file=asked.file)
        return asked.file, []
    place = asked.file.resolve()
    # A project inside another would be collected with its tests.
    folder = out or (
        place.with_name(f"{place.name}-labels") if source else Path(f"{place.stem}-labels")
    )
    _check(folder)
    with TemporaryDirectory() as temporary:
        files = Path(temporary)
        if source:
            kit, said = source.kit(logs[0]), _write_from_log(source, logs[0], asked, files)
        else:
            here = Project.find()
            job = prepare(here, asked)
            write_job(job, here, files)
            kit, said = job.kit, job.describe()
        if (folder / FILE).is_file():
            _update(folder, files, kit)
        else:
            _create(folder, files, kit.name)
    return folder, said


def _check(folder: Path) -> None:
    if (folder / FILE).is_file():
        return
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError("this is in the way; name a new folder with --out", file=folder)
    check_replaceable(folder, "--out")


def _write_from_log(source: Project, name: str, asked: CompareOptions, files: Path) -> list[str]:
    """The same kit and data, with the log no longer in the place of a key."""
    prices = {option: getattr(asked, option) for option in _PRICES}
    if asked != replace(CompareOptions(file=asked.file, labels=(), to_label=True), **prices):
        cause = "a project names its own columns; give only --volume and the costs of mistakes"
        raise InputError(cause, file=asked.file)
    table = read_toml(source.file)["kits"][name]
    fields = record_of(source.kit(name).answer).fields
    labels = [LabelColumn(field, field, kind) for field, kind in fields.items()]
    if asked.volume is None and any(prices.values()):
        asked = replace(asked, volume=table.get("volume"))
    table |= {"agreement": None, "labels": None, "train": None, "split": None}
    if stakes := stakes_of(asked, labels):
        table |= {"stakes": dump_info(stakes), "volume": None}
    write_atomic(files / FILE, f"{fill('harness.toml.in')}\n{as_toml(('kits', name), table)}\n")
    copy_file(source.root / f"{table['module']}.py", files / f"{table['module']}.py")
    copytree(source.root / "corpora" / name, files / "corpora" / name)
    return [f"{asked.file} stays as it is, since its promise of agreement may be in use."]


def _digest(file: Path) -> str | None:
    return sha256(file.read_bytes()).hexdigest() if file.is_file() else None


def _digests(files: Path) -> dict[str, str | None]:
    return {f.relative_to(files).as_posix(): _digest(f) for f in files.rglob("*") if f.is_file()}


def _create(folder: Path, files: Path, kit: str) -> None:
    with drafting(folder, lambda: _check(folder)) as draft:
        written = _digests(files)
        for name in written:
            copy_file(files / name, draft / name)
        start(draft, kit, kept_as=folder.resolve().name)
        Project(draft).own_folder()
        write_atomic(draft / _WRITTEN, json.dumps(written))


def _update(folder: Path, files: Path, kit: Kit) -> None:
    """Take in new rows or options. No label is touched, and no edit is overwritten."""
    record, now = folder / _WRITTEN, _digests(files)
    before = json.loads(record.read_text("utf-8")) if record.is_file() else {}
    changed = [name for name in now if now[name] != before.get(name)]
    if not changed:
        return
    go_on = f"To go on with the project as it is, run `harness label {folder}`"
    project = Project(folder)
    if project.kit_names != [kit.name]:
        raise InputError(f"this project is of another table. {go_on}", file=folder)
    for name in changed:
        if _digest(folder / name) not in (None, before.get(name), now[name]):
            cause = f"this would be overwritten, and may have been edited. {go_on}"
            raise InputError(cause, file=folder / name)
    _check_labels_serve(project, Project(files), kit)
    for name in changed:
        copy_file(files / name, folder / name)
    root = folder.resolve()
    module = Project(root).table(kit.name).module
    try:
        accept_first(root, kit.name, wire(root, kit.name, module).eval_module, whole=True)
    except InputError:
        raise InputError("its run failed; mend it, and run `harness accept`", file=folder) from None
    project.own_folder()
    write_atomic(record, json.dumps(now))


def _check_labels_serve(old: Project, new: Project, kit: Kit) -> None:
    """Refuse another job or table, to which the labels so far would be lost."""
    if not any(label.answer for label in old.label_files(kit.name).read()):
        return
    copytree(old.root / LABELS, new.root / LABELS)
    new.use(kit, None, None, None)
    corpus = new.corpus(kit.name)
    if corpus.errors or not any(pack.key for pack in corpus.packs):
        why = corpus.errors[0].cause if corpus.errors else "they are of other rows or inputs"
        cause = f"its labels do not fit this table and these options ({why}); name a new --out"
        raise InputError(cause, file=old.root)
