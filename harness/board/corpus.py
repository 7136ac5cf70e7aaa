"""A kit's packs by id, for the pages that name one."""

from functools import cached_property

from harness.board.addresses import NotFound
from harness.core.pack import KeyedPack
from harness.data.corpus import Corpus
from harness.project import Project


class PackIndex:
    """Empty where the packs are not on this machine: the records can still be shown."""

    def __init__(self, project: Project, kit: str) -> None:
        self._project, self._kit = project, kit
        self.whole = project.corpus(kit) if project.packs_path(kit).exists() else Corpus(())
        self.errors = self.whole.errors
        self.by_id = {pack.id: pack for pack in self.whole.packs}

    @cached_property
    def _trials(self) -> dict[tuple[str, str], KeyedPack]:
        return {(pack.id, pack.probe): pack for pack in self._project.probe_packs(self._kit)}

    def pack(self, id: str, probe: str = "") -> KeyedPack:
        """The id is looked up, and never joined to a path."""
        if id not in self.by_id:
            raise NotFound(f"The corpus of {self._kit} has no pack {id!r}.")
        if probe and (id, probe) not in self._trials:
            raise NotFound(f"The pack {id} has no trial with the wording {probe!r}.")
        return self._trials[id, probe] if probe else self.by_id[id]
