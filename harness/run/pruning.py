"""Find and delete the replies and pins that no baseline row and no current prompt uses."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from harness.calls.cache import SET_ASIDE, read_file
from harness.calls.services import PRESETS
from harness.calls.settings import Model
from harness.calls.stored import OWN_FUNCTIONS, OWN_PIPELINES, call_names
from harness.core.files import safe_name, write_atomic
from harness.errors import InputError
from harness.project import Project
from harness.project.settings import FILE
from harness.records import baseline
from harness.records.formats import read_stored
from harness.records.header import ModelInfo
from harness.records.rows import Row
from harness.run import pins
from harness.run.cases import plan
from harness.run.replay import Replies, Request, requests_of

# A reply that was set aside more than once has a digest after its key.
_REPLY_FILE = re.compile(r"[0-9a-f]{24}(\.[0-9a-f]{8})?\.json")
_PIN_LINE = re.compile(r"([0-9a-f]{24}) \w+\n?")
_PIN_HEAD = re.compile(rb"# [^\n]* \(pin format \d+\)\r?\n")


@dataclass(frozen=True)
class UnusedReply:
    folder: str
    path: Path
    usd: float | None


@dataclass(frozen=True)
class Pruning:
    replies: Sequence[UnusedReply]
    prompt_pins: Sequence[Path]
    # What is left of each reply pin that loses lines. None where the whole pin goes.
    reply_pins: Mapping[Path, str | None]
    # By folder: how many replies no baseline uses, of a model whose prompts are unknown here.
    unjudged: Mapping[str, int]
    # Kits and arms that the project no longer has, whose baseline rows still keep replies.
    retired_arms: Sequence[str]
    # Cases of pipelines that have no answer yet, and so keep every pipeline's replies.
    unfinished: int

    @property
    def empty(self) -> bool:
        return not (self.replies or self.prompt_pins or self.reply_pins)


def find_unused(project: Project, retired: Collection[str] = ()) -> Pruning:
    """List what could be deleted. A file that cannot be read raises: it might use a reply."""
    if not project.kit_names:
        raise InputError("no kit is listed here, so nothing can be judged", file=project.file)
    for name in project.kit_names:
        if errors := project.corpus(name).errors:
            raise errors[0]
    rows = baseline.load_all(project.root)
    accepted = [model for run in baseline.load_runs(project.root) for model in run.info.models]
    folders = pins.recorded_folders(project)
    judged = _judged(project, accepted) | {_folder_of(project, n, folders) for n in retired}
    planned = list(_planned(project, folders))
    used = {call.key for row in rows for call in row.calls}
    used |= {key for request in planned for key in request.keys}
    stored = Replies([project.cache])
    unfinished = len({r.key for r in planned if r.model_id == OWN_PIPELINES and not stored.get(r)})
    used |= set(_keys_of_pipelines(project, used, unfinished > 0))

    replies, staying = [], set()
    unjudged: dict[str, int] = defaultdict(int)
    for key, path in project.cache.files():
        folder = path.relative_to(project.cache.root).parts[0]
        unused = key not in used and _REPLY_FILE.fullmatch(path.name)
        if unused and folder in judged:
            replies.append(UnusedReply(folder, path, _cost(path)))
            continue
        staying.add(folder)
        if unused:
            unjudged[folder] += 1
    return Pruning(
        replies,
        list(_unused_prompt_pins(project, rows)),
        dict(_shorter_reply_pins(project, sorted(judged), used, staying)),
        dict(unjudged),
        sorted({f"{r.kit} {r.arm}" for r in rows if r.calls and not _has_arm(project, r)}),
        unfinished,
    )


def _keys_of_pipelines(project: Project, used: Collection[str], unfinished: bool) -> Iterator[str]:
    """The replies behind the answers in use. While a case has no answer, it may need any."""
    for key, path in project.cache.files():
        is_answer = OWN_PIPELINES in path.relative_to(project.cache.root).parts
        if is_answer and (unfinished or key in used) and (found := read_file(path)):
            yield from (key, *(inner for _, inner in call_names(found[0])))
        elif unfinished and b'\n  "sent": ' in path.read_bytes():
            yield key


def _has_arm(project: Project, row: Row) -> bool:
    arms = project.kit(row.kit).arms if row.kit in project.settings.kits else ()
    return any(arm.name == row.arm for arm in arms)


def _judged(project: Project, accepted: Sequence[ModelInfo]) -> set[str]:
    """The folders for which every setting that could have bought a reply is known here."""
    models = project.models
    in_use = {models.default, *(model.name for model in accepted)}

    def configured(model: Model) -> bool:
        # A preset is always there, and its model may have been bought through another server.
        return model.name not in PRESETS or model.name in in_use or FILE in model.sources.values()

    known = {model.model for model in models.by_name.values() if configured(model)}
    unknown = {model.id for model in accepted if model.name not in models.by_name}
    return {safe_name(id) for id in (known - unknown) | {OWN_FUNCTIONS, OWN_PIPELINES}}


def _folder_of(project: Project, name: str, folders: Collection[str]) -> str:
    model = project.models.by_name.get(name)
    for folder in (name, safe_name(model.model if model else name)):
        if folder in folders:
            return folder
    recorded = ", ".join(folders) or "none"
    raise InputError(f"no reply of {name!r} is recorded; the recorded models are {recorded}")


def _planned(project: Project, folders: Collection[str]) -> Iterator[Request]:
    models = [m for m in project.models.by_name.values() if safe_name(m.model) in folders]
    for name in project.kit_names:
        kit = project.kit(name)
        try:
            packs = project.packs_and_probes(name)
            paid = [arm for arm in kit.arms if arm.paid]
            for case in plan(kit, packs, paid, models, project.table(name).repeat):
                yield from requests_of(case, case.arm)
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise InputError(f"the prompts of {name} cannot be built: {cause}") from error


def _cost(path: Path) -> float | None:
    if path.parent.name != SET_ASIDE:
        # A damaged file raises here: it may be a used reply under the wrong name.
        found = read_file(path)
        return found[0].usd if found else None
    try:
        return float(json.loads(path.read_bytes())["usd"])
    except (ValueError, KeyError, TypeError):
        return None


def _unused_prompt_pins(project: Project, rows: Sequence[Row]) -> Iterator[Path]:
    arms = {(row.kit, row.arm) for row in rows if row.model}
    for name in project.kit_names:
        arms |= {(name, arm.name) for arm in project.kit(name).arms if arm.needs_model}
    used = {project.root / path for arm in arms for path in pins.prompt_pin_paths(*arm)}
    for path in sorted((project.root / pins.PROMPTS).glob("*/*.*.txt")):
        if path not in used and path.is_file() and _PIN_HEAD.match(path.read_bytes()):
            yield path


def _shorter_reply_pins(
    project: Project, folders: Sequence[str], used: Collection[str], staying: Collection[str]
) -> Iterator[tuple[Path, str | None]]:
    """Each reply pin less its unused lines. A pin written anew would accept an edited reply."""
    for folder in folders:
        path = project.root / pins.cache_pin_path(folder)
        if not path.is_file():
            continue
        lines = read_stored(path).splitlines(keepends=True)
        left = [line for line in lines if not (m := _PIN_LINE.fullmatch(line)) or m[1] in used]
        if len(left) == 1 and folder not in staying and _PIN_HEAD.match(left[0].encode()):
            yield path, None
        elif left != lines:
            yield path, "".join(left)


def prune(project: Project, pruning: Pruning) -> None:
    """Delete what was found. The pins go last, so that a second run can finish the job."""
    gone = [*(reply.path for reply in pruning.replies), *pruning.prompt_pins]
    for path in gone:
        path.unlink(missing_ok=True)
    emptied = {path.parent for path in gone}
    emptied |= {project.cache.root / reply.folder for reply in pruning.replies}
    for path, text in pruning.reply_pins.items():
        if text is None:
            path.unlink(missing_ok=True)
            emptied.add(project.cache.root / path.stem)
        else:
            write_atomic(path, text)
    for folder in sorted(emptied, reverse=True):
        with suppress(OSError):  # It still holds something.
            folder.rmdir()
