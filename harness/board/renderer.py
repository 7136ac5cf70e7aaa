"""From an address to the text of its page, for the live board and for an export."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import escape

from harness.analysis.costs import cost_of
from harness.board import pages
from harness.board.addresses import ONLY_A_LOG, PLOT, Address, NotFound
from harness.board.label_list import can_label
from harness.board.quotes import KEY
from harness.board.stakes_form import view_at
from harness.board.state import State
from harness.core.quotes import locate
from harness.report import advice, caveats, verdict, words
from harness.report.glossary import TERMS
from harness.report.plots import canvas
from harness.report.plots.scores import plot
from harness.report.renderers.terminal import bare
from harness.report.sections import agreement
from harness.report.sections.arms import ranked
from harness.run.saving.choosing import best_to_save

# An export runs no script at all. No page loads anything from another host.
POLICY = "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'"


def as_text(value: Any) -> str:
    """A value of an answer. A string that could pass for another value keeps its quotes."""
    if isinstance(value, str) and value.strip() not in ("", "null", "true", "false"):
        return value
    return json.dumps(value, ensure_ascii=False, default=str)


@pass_context
def _redacted(context: Context, text: object) -> str:
    """Text from a model, its server or an error, less hidden names and the project's path."""
    state: State | None = context["state"]
    if state is None:
        return str(text)
    return state.nicknames.hide(str(text).replace(f"{state.project.root}{os.sep}", ""))


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("harness.board"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(redacted=_redacted, as_text=as_text, bare=bare)
    environment.filters.update(kind=lambda block: type(block).__name__)
    environment.globals.update(words=words, cost_of=cost_of, POLICY=POLICY, KEY=KEY)
    environment.globals.update(advice=advice, best_to_save=best_to_save)
    environment.globals.update(caveats=caveats, verdict=verdict, ranked=ranked, locate=locate)
    environment.globals.update(TERMS=TERMS, agreement=agreement, can_label=can_label)
    return environment


@dataclass(frozen=True)
class Renderer:
    # None only on the page that says why the project cannot be read.
    state: State | None
    href: Callable[[Address], str]
    live: bool
    # The request's own address. Stakes that were typed in it go with every link to their kit,
    # and through the overview.
    here: Address = field(default_factory=Address)

    def template(self, name: str, context: pages.Context) -> str:
        def link(page: str = "", kit: str = "", /, **query: object) -> str:
            typed, staked = self.here.stakes, self.here.staked_kit
            if typed and not (page or kit):
                typed["kit"] = staked
            elif kit != staked:
                typed = {}
            return self.href(Address.of(page, kit, **typed | query))

        shared = {"state": self.state, "link": link, "live": self.live, "view": None, "tab": name}
        stakes = {"typed": self.here.stakes, "mistake": "", "untyped": self.here.untyped.url}
        text = _templates().get_template(f"{name}.html").render(shared | stakes | context)
        return self.without_keys(text)

    def without_keys(self, text: str) -> str:
        """A server can echo a key, in an error or in a reply."""
        for secret in self.state.secrets if self.state else ():
            text = text.replace(str(escape(secret)), "[key hidden]")
        return text

    def page(self, address: Address) -> str:
        assert self.state is not None
        if address.page and not address.kit:
            return static(address.page)
        if not address.kit:
            return self.template("overview", pages.overview(self.state, address))
        # A pack's page runs the arms, and so waits for their fits.
        if address.stakes or address.page == "pack":
            view, mistake = view_at(self.state, address.kit, address.stakes)
        else:
            view, mistake = self.state.at_once(address.kit), ""
        if self.state.has_only_a_log(view.name):
            if address.page:
                raise NotFound(ONLY_A_LOG)
            return self.template("agreement", {"view": view})
        if address.page == PLOT and (picture := plot(view.analysis, ranked(view.analysis))):
            return picture.svg
        if (name := pages.page_at(view, address)) not in pages.KIT_PAGES:
            raise NotFound("The board has no such page.")
        context = pages.KIT_PAGES[name](self.state, view, address, self.live)
        return self.template(name, context | {"view": view, "mistake": mistake})


def static(name: str) -> str:
    """A stylesheet or a script. The name is looked up, and never joined to a path."""
    for file in (files("harness.board") / "static").iterdir():
        if file.name == name:
            text = file.read_text("utf-8")
            return text + canvas.STYLE if name == "board.css" else text
    raise NotFound("The board has no such page.")


def encoded(text: str) -> bytes:
    """A page as UTF-8. A reply may hold half of a surrogate pair, which is shown escaped."""
    return text.encode("utf-8", "backslashreplace")
