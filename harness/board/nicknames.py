"""Nicknames in place of the names, ids and descriptions of models."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from itertools import chain, count
from typing import Any

from harness.core.files import safe_name
from harness.records.header import ArmInfo, ModelInfo
from harness.records.rows import CaseId
from harness.records.runs import KitRun
from harness.run.refresh import Refreshed
from harness.words import slug


class Nicknames:
    """Hides these models' names. With no models, it changes nothing."""

    def __init__(self, models: Iterable[ModelInfo] = ()) -> None:
        self._by_name: dict[str, str] = {}
        self._hidden: dict[str, str] = {}
        for model in models:
            nickname = self._by_name.get(model.name) or self._choose(model)
            self._by_name[model.name] = nickname
            # The id also names a folder of replies, and the name can be part of an arm's.
            spellings = (model.name, slug(model.name), model.id, safe_name(model.id))
            for text in filter(None, (*spellings, model.description)):
                self._hidden.setdefault(text.lower(), nickname)
        # A nickname may hold a name, as "small local model" does, and must be left whole.
        self._hidden |= {nickname.lower(): nickname for nickname in self._by_name.values()}
        either = "|".join(map(re.escape, sorted(self._hidden, key=len, reverse=True)))
        self._pattern = re.compile(rf"(?<![^\W_])(?:{either})(?![^\W_])", re.IGNORECASE)

    def _choose(self, model: ModelInfo) -> str:
        # A model with no nickname set goes by its name, which would hide nothing.
        own = model.nickname not in ("", model.name, model.id)
        stem, first = (model.nickname, model.nickname) if own else ("model", "model 1")
        names = chain([first], (f"{stem} {number}" for number in count(2)))
        return next(name for name in names if name not in self._by_name.values())

    def of(self, name: str) -> str:
        return self._by_name.get(name, name)

    def real(self, shown: str) -> str:
        return next((name for name, nick in self._by_name.items() if nick == shown), shown)

    def hide(self, text: str) -> str:
        """The text with a nickname wherever it names a model, as a model or its server may."""
        if not self._hidden:
            return text
        return self._pattern.sub(lambda found: self._hidden.get(found[0].lower(), "model"), text)

    def rename(self, shown: Refreshed) -> Refreshed:
        def ids(found: frozenset[CaseId]) -> frozenset[CaseId]:
            return frozenset(id._replace(model=self.of(id.model), arm=hide(id.arm)) for id in found)

        def arm(named: ArmInfo) -> ArmInfo:
            texts: dict[str, Any] = {
                n: hide(getattr(named, n)) for n in ("name", "about", "shares", "first")
            }
            routes = tuple(replace(route, model=self.of(route.model)) for route in named.routes)
            return replace(named, **texts, routes=routes)

        info, hide = shown.run.info, cache(self.hide)
        models = (
            ModelInfo(name=self.of(m.name), id=self.of(m.name), local=m.local) for m in info.models
        )
        projection = info.projection
        if projection:
            projection = replace(projection, label="a hosted model's prices")
        info = replace(
            info,
            models=tuple(models),
            bar=hide(info.bar),
            arms=tuple(map(arm, info.arms)),
            notices=tuple(replace(n, text=hide(n.text), args={}) for n in info.notices),
            projection=projection,
        )
        # A server's complaint can name its host or its maker.
        rows = (
            replace(
                r,
                model=self.of(r.model),
                arm=hide(r.arm),
                detail="" if r.status == "failed" else hide(r.detail),
            )
            for r in shown.run.rows
        )
        run = KitRun(info, tuple(rows))
        latest, changed, outdated = map(ids, (shown.latest, shown.changed, shown.outdated))
        return replace(shown, run=run, latest=latest, changed=changed, outdated=outdated)
