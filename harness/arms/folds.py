"""Which examples a fit may learn from, so that none answers a pack whose key it saw."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from harness.arms.learner import Example
from harness.core.files import digest
from harness.core.notices import Notice, note
from harness.core.pack import KeyedPack, Pack
from harness.core.training import Training
from harness.data.duplicates import duplicate_groups, without_overlap

FOLDS = 5
FEW_ROWS = 50


@dataclass(frozen=True)
class Sample:
    """Examples, each with its fold, and a number that it shares with its cluster and duplicates."""

    examples: Sequence[Example]
    groups: Sequence[int]

    @classmethod
    def of(cls, examples: Sequence[Example]) -> Sample:
        # The order of a file's rows must not change a fit.
        ordered = sorted(examples, key=lambda example: digest(example.pack.shown))
        groups = duplicate_groups([example.as_keyed() for example in ordered])
        return _dealt(ordered, groups, is_part=False)

    def fold(self, number: int) -> list[Example]:
        return [example for example in self.examples if example.fold == number]

    def only(self, folds: Collection[int]) -> Sample:
        """Some of its folds, dealt anew into five."""
        return self._part([at for at, each in enumerate(self.examples) if each.fold in folds])

    def thinned(self, step: int) -> Sample:
        """One in so many of its groups, dealt anew into five."""
        if step == 1:
            return self
        chosen = set(list(dict.fromkeys(self.groups))[::step])
        return self._part([at for at, group in enumerate(self.groups) if group in chosen])

    def _part(self, kept: Sequence[int]) -> Sample:
        examples, groups = [self.examples[at] for at in kept], [self.groups[at] for at in kept]
        return _dealt(examples, groups, is_part=True)

    def without(self, fold: int | None) -> Sample:
        return self if fold is None else self.only(set(range(FOLDS)) - {fold})

    @cached_property
    def digest(self) -> str:
        taught = [
            (e.pack.shown, e.target, e.weight, e.cluster, e.fold, e.teacher) for e in self.examples
        ]
        # The text of a row with one column does not name it.
        doc = self.examples[0].pack.doc if self.examples else None
        return digest([taught, list(map(str, doc)) if isinstance(doc, dict) else None])


def _dealt(examples: Sequence[Example], groups: Sequence[int], *, is_part: bool) -> Sample:
    """A group's fold goes by its text or cluster, and never by a target."""
    members = defaultdict(list)
    for group, example in zip(groups, examples, strict=True):
        members[group].append(digest([example.cluster or example.pack.shown, is_part]))
    # By hash, so that a new row moves no other.
    folds = {group: int(min(names), 16) % FOLDS for group, names in members.items()}
    if len(members) < 40 or 10 * max(map(len, members.values())) > len(examples):
        # Chance would leave so few, or so large, groups uneven.
        sizes = [0] * FOLDS
        for group in sorted(members, key=lambda g: (-len(members[g]), min(members[g]))):
            folds[group] = sizes.index(min(sizes))
            sizes[folds[group]] += len(members[group])
    pairs = zip(examples, groups, strict=True)
    return Sample([replace(example, fold=folds[group]) for example, group in pairs], groups)


def _with_log(labels: Sample, log: Sequence[Example], barred: Sequence[KeyedPack]) -> Sample:
    """The labels in their folds, and each logged row in that of its cluster or duplicates.

    A logged row is left out if those lie in several folds, or if one of them is `barred`.
    """
    log = sorted(log, key=lambda example: (digest(example.pack.shown), example.teacher))
    count, examples = len(labels.examples), [*labels.examples, *log]
    found = duplicate_groups([*barred, *(example.as_keyed() for example in examples)])
    unusable, groups = set(found[: len(barred)]), found[len(barred) :]
    folds: dict[int, int | None] = {}
    for group, example in zip(groups[:count], labels.examples, strict=True):
        if folds.setdefault(group, example.fold) != example.fold:
            unusable.add(group)
    dealt = _dealt(log, groups[count:], is_part=False)
    examples, kept = list(labels.examples), groups[:count]
    for group, example in zip(dealt.groups, dealt.examples, strict=True):
        if group not in unusable:
            examples.append(replace(example, fold=folds.get(group, example.fold)))
            kept.append(group)
    return Sample(examples, kept)


class Split:
    """A run's training sample, and the fold that each pack's fit must leave out of it."""

    def __init__(self, training: Training) -> None:
        self._kit, self._packs = training.kit, training.packs
        labelled = [pack for pack in training.train if pack.key]
        self.crossed = not labelled
        if self.crossed:
            labelled = [pack for pack in training.packs if pack.key]
        else:
            labelled, _ = without_overlap(labelled, training.packs)
        self.sample = self.labels = Sample.of([Example.labelled(pack) for pack in labelled])
        if log := [
            replace(Example.labelled(pack), source="log", teacher=teacher)
            for teacher, packs in training.logs.items()
            for pack in packs
        ]:
            barred = [] if self.crossed else [pack for pack in training.packs if pack.key]
            self.sample = _with_log(self.labels, log, barred)
        # A logged row may be answered too, and then by a fit that left it out.
        scored = [e for e in self.sample.examples if self.crossed or e.source == "log"]
        self._fold_by_text = {example.pack.shown: example.fold for example in scored}
        self._text_by_id = {example.pack.id: example.pack.shown for example in scored}
        self.folds = sorted({example.fold for example in scored if example.fold is not None})

    @cached_property
    def samples(self) -> dict[int | None, Sample]:
        """By fold, what the fit that answers it may learn from."""
        return {fold: self.sample.without(fold) for fold in (None, *self.folds)}

    @cached_property
    def probes(self) -> dict[tuple[str, str], KeyedPack]:
        """The clean pack behind each of the kit's probe trials, by its id and planted text."""
        kit, packs = self._kit, {pack.id: pack for pack in self._packs}
        trials = kit.probes(self._packs) if kit.probes else ()
        return {(t.pack_id, t.text): packs[t.pack_id] for t in trials if t.pack_id in packs}

    def fold_of(self, pack: Pack[Any]) -> int | None:
        """None for a pack that is new, which the fit on everything may answer."""
        if pack.needs_ocr or pack.shown in self._fold_by_text:
            return self._fold_by_text.get(pack.shown)
        if (known := self._text_by_id.get(pack.id)) is None:
            return None
        words = set(known.split())
        edited = known in pack.text or 3 * len(words & {*pack.text.split()}) >= 2 * len(words)
        return self._fold_by_text[known] if edited or (pack.id, pack.text) in self.probes else None

    @property
    def notices(self) -> tuple[Notice, ...]:
        count = len(self.sample.examples)
        if count < FEW_ROWS:
            text = (
                f"There are too few rows to learn from ({count} labelled), so trained floors "
                f"understate what free code can do. Label at least {FEW_ROWS}."
            )
            return (note("few-training-rows", text, rows=count, least=FEW_ROWS),)
        if self.crossed and 2 * (largest := len(self.sample.fold(0))) > count:
            text = (
                "Most packs are in one cluster or nearly alike, which leaves too few rows to "
                "learn their answers from. Give a training file."
            )
            return (note("one-large-cluster", text, rows=count, in_one_fold=largest),)
        return ()
