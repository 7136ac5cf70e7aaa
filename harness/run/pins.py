"""What is pinned: each model arm's prompts, and each recorded model's replies."""

from collections.abc import Iterable
from pathlib import Path

from harness.core.arms import Arm
from harness.core.files import digest, safe_name, write_atomic
from harness.core.prompt import Part, Prompt
from harness.project import Project
from harness.run.cases import Case
from harness.run.station import refusal

PROMPTS = "snapshots/prompts"
CACHE = "snapshots/cache"
VERSION = 1
_KINDS = ("fixed", "example", "digests")


def prompt_pin_paths(kit: str, arm: str) -> list[Path]:
    return [Path(PROMPTS, safe_name(kit), f"{safe_name(arm)}.{kind}.txt") for kind in _KINDS]


def storable(text: str) -> str:
    """Text that reads back from a pin as it was written."""
    return text.replace("\r", "\\r").encode("utf-8", "backslashreplace").decode()


def _head(what: str) -> str:
    return f"# {what} (pin format {VERSION})\n"


def _parts(parts: Iterable[Part]) -> str:
    return "".join(f"\n===== {part.name} ({part.speaker})\n{part.shown}\n" for part in parts)


def _fixed(prompt: Prompt) -> str:
    settings = f"max_tokens: {prompt.max_tokens}\nstop: {list(prompt.stop)}\n"
    schema = f"schema: {digest(dict(prompt.schema), 8) if prompt.schema else None}\n"
    fixed = _parts(part for part in prompt.parts if part.fixed)
    return f"{fixed}\n===== settings\n{settings}{schema}"


def prompt_pins(project: Project, name: str, arm: Arm) -> dict[Path, str]:
    kit = project.kit(name)
    asked = {
        f"{pack.id}+{pack.probe}" if pack.probe else pack.id: Case(kit, pack, arm).prompts()
        for pack in project.packs_and_probes(name)
        if refusal(kit, pack.blind) is None
    }
    prompts = [(id, prompt) for id, found in asked.items() for prompt in found]
    fixed = sorted({_fixed(prompt) for _, prompt in prompts})
    example = "".join(f"pack: {id}\n{_parts(prompt.parts)}" for id, prompt in prompts[:1])
    digests = "".join(
        f"{id} {len(found)} {digest([prompt.messages() for prompt in found])}\n"
        for id, found in asked.items()
    )
    texts = (
        _head("What every call of this arm is told") + "".join(fixed),
        _head("One whole request") + example,
        _head("Pack, number of requests, digest of their messages") + digests,
    )
    return dict(zip(prompt_pin_paths(name, arm.name), texts, strict=True))


def cache_pin_path(folder: str) -> Path:
    return Path(CACHE, f"{folder}.txt")


def recorded_folders(project: Project) -> list[str]:
    """Each model that has replies or a pin: one whose replies are all lost must fail too."""
    pinned = (path.stem for path in (project.root / CACHE).glob("*.txt"))
    return sorted({*project.cache.folders(), *pinned})


def cache_pin(project: Project, folder: str) -> str:
    lines = (f"{reply.key} {reply.digest}\n" for reply in project.cache.replies(folder))
    return _head("Request key, reply digest") + "".join(lines)


def write_all(project: Project, name: str) -> None:
    """A new project's pins."""
    texts = {cache_pin_path(f): cache_pin(project, f) for f in recorded_folders(project)}
    for arm in project.kit(name).arms:
        if arm.needs_model:
            texts |= prompt_pins(project, name, arm)
    for path, text in texts.items():
        write_atomic(project.root / path, storable(text))
