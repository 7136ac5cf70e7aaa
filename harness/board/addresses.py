"""Where each page is: as a URL of the live board, and as a file of an export."""

import re
from dataclasses import dataclass, replace
from urllib.parse import quote, urlencode

from harness.core.files import digest, safe_name

PLOT = "plot.svg"
PICTURE = "page.png"
_STAKES = re.compile(r"volume$|wrong$|wrong\.|cost\[")
ONLY_A_LOG = "This page needs labels, and the kit has only a log. To give some: harness label DIR"


@dataclass(frozen=True)
class Address:
    """One view of the board. A pack's id is any text, so it is in the query, never the path."""

    page: str = ""
    kit: str = ""
    query: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, page: str = "", kit: str = "", /, **query: object) -> "Address":
        return cls(page, kit, tuple(sorted((n, str(value)) for n, value in query.items() if value)))

    def get(self, name: str) -> str:
        return dict(self.query).get(name, "")

    @property
    def stakes(self) -> dict[str, str]:
        """The stakes that were typed: `volume`, `wrong`, `wrong.FIELD` and each `cost[...]`."""
        return {name: text for name, text in self.query if _STAKES.match(name)}

    @property
    def staked_kit(self) -> str:
        """The kit that typed stakes are for. The overview names it in its query."""
        return self.kit or self.get("kit")

    @property
    def untyped(self) -> "Address":
        """The same view at the project's own stakes."""
        kept = (part for part in self.query if part[0] != "kit" and not _STAKES.match(part[0]))
        return replace(self, query=tuple(kept))

    @property
    def url(self) -> str:
        path = f"/kits/{quote(self.kit, safe='')}/{self.page}" if self.kit else f"/{self.page}"
        return f"{path}?{urlencode(self.query, errors='replace')}" if self.query else path

    @property
    def file(self) -> str:
        folder = f"kits/{safe_name(self.kit)}/" if self.kit else ""
        stem, _, suffix = (self.page or "index").partition(".")
        if self.page == "pack":
            stem += f"-{safe_name(self.get('id').lower())[:40]}"
        if self.query:
            stem += f"-{digest(self.query, 10)}"
        return f"{folder}{stem}.{suffix or 'html'}"


class NotFound(Exception):
    """An address names something that the project does not have."""
