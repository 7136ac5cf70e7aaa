"""A kit's packs by id, for the pages that name one."""

from functools import cached_property

from harness.board.addresses import NotFound
from harness.core.bounded import bounded
from harness.core.documents import PDF, page_png
from harness.core.files import naming
from harness.core.pack import KeyedPack
from harness.data.corpus import Corpus
from harness.project import Project

_LONGER_SIDE = 1600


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

    def picture(self, id: str, page: str) -> tuple[bytes, str]:
        """A page, counted from 1, as a picture that runs nothing: its bytes and media type."""
        document = self.pack(id).document
        if document is None or page not in map(str, range(1, len(document.pages) + 1)):
            raise NotFound("This pack has no such page.")
        if document.media_type != PDF:
            return document.data(), document.media_type
        with naming(document.path):
            return bounded(page_png, document.data(), int(page) - 1, _LONGER_SIDE), "image/png"
