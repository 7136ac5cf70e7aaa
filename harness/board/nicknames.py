"""Nicknames in place of the names, ids and descriptions of models and their logs."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, is_dataclass, replace
from functools import cache
from itertools import chain, count
from os import PathLike
from pathlib import Path
from typing import Any

from harness.arms.recorded import Recorded
from harness.core.arms import Arm
from harness.core.files import safe_name
from harness.core.notices import Notice
from harness.records.header import ModelInfo
from harness.records.rows import CaseId
from harness.records.runs import KitRun
from harness.run.refresh import Refreshed
from harness.values.names import column_name
from harness.words import slug


class Nicknames:
    """Hides these models' names. With no models, it changes nothing."""

    def __init__(self, models: Iterable[ModelInfo] = ()) -> None:
        self._by_name: dict[str, str] = {}
        self._hidden: dict[str, str] = {}
        for model in models:
            nickname = self._by_name.get(model.name) or self._choose(model)
            self._by_name[model.name] = nickname
            # The id also names a folder, and the name can be part of an arm's or a field.
            names = (model.name, slug(model.name), column_name(model.name))
            spellings = (*names, model.id, safe_name(model.id))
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
            current=hide(info.current),
            arms=_with_each_text(info.arms, hide),
            handover=_with_each_text(info.handover, hide),
            notices=tuple(_without_names(n, hide) for n in info.notices),
            projection=projection,
        )
        # A server's complaint can name its host or its maker.
        rows = (
            replace(
                r,
                model=self.of(r.model),
                arm=hide(r.arm),
                answered_by=hide(r.answered_by),
                detail="" if r.status == "failed" else hide(r.detail),
            )
            for r in shown.run.rows
        )
        run = KitRun(info, tuple(rows))
        latest, changed, outdated = map(ids, (shown.latest, shown.changed, shown.outdated))
        return replace(shown, run=run, latest=latest, changed=changed, outdated=outdated)


def logs_as_models(arms: Iterable[Arm]) -> Iterator[ModelInfo]:
    """Each name by which a log tells whose it is: its own, its model's, its file's or column's."""
    for arm in arms:
        if isinstance(arm, Recorded):
            source = Path(arm.answers).name if isinstance(arm.answers, str | PathLike) else ""
            yield ModelInfo(name=arm.name, id=arm.model or arm.name, description=source)


def _without_names(notice: Notice, hide: Callable[[str], str]) -> Notice:
    """The learning curve's arguments are drawn, and name nothing. Any other's may."""
    args = notice.args if notice.code == "learning-curve" else {}
    return replace(notice, text=hide(notice.text), args=args)


def _with_each_text(value: Any, change: Callable[[str], str]) -> Any:
    """A part of a header, with each text in it changed, but for the roles that code goes by."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, tuple):
        return tuple(_with_each_text(item, change) for item in value)
    if is_dataclass(value) and not isinstance(value, type):
        names = [part.name for part in fields(value) if part.name != "role"]
        return replace(value, **{n: _with_each_text(getattr(value, n), change) for n in names})
    return value
