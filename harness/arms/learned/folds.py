"""Which packs a fit may learn from, so that none answers a pack whose key it saw."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from harness.core.files import digest
from harness.core.notices import Notice, note
from harness.core.pack import KeyedPack, Pack
from harness.core.training import Training
from harness.data.duplicates import duplicate_groups, without_overlap

FOLDS = 5
FEW_ROWS = 50


@dataclass(frozen=True)
class Sample:
    """Labelled packs, and for each a number that it shares with its cluster and duplicates."""

    packs: Sequence[KeyedPack]
    groups: Sequence[int]
    # Whether it is some folds of another sample.
    is_part: bool = False

    @cached_property
    def folds(self) -> list[int]:
        """Each pack's fold. It goes by the group's text or cluster, and never by a key."""
        members = defaultdict(list)
        for group, pack in zip(self.groups, self.packs, strict=True):
            members[group].append(digest([pack.cluster or pack.text, self.is_part]))
        # By hash, so that a new row moves no other.
        dealt = {group: int(min(names), 16) % FOLDS for group, names in members.items()}
        if len(members) < 40 or 10 * max(map(len, members.values())) > len(self.packs):
            # Chance would leave so few, or so large, groups uneven.
            sizes = [0] * FOLDS
            for group in sorted(members, key=lambda g: (-len(members[g]), min(members[g]))):
                dealt[group] = sizes.index(min(sizes))
                sizes[dealt[group]] += len(members[group])
        return [dealt[group] for group in self.groups]

    def only(self, folds: Iterable[int]) -> Sample:
        wanted = set(folds)
        kept = [at for at, fold in enumerate(self.folds) if fold in wanted]
        return Sample([self.packs[at] for at in kept], [self.groups[at] for at in kept], True)

    def without(self, fold: int | None) -> Sample:
        return self if fold is None else self.only(set(range(FOLDS)) - {fold})


class Split:
    """A run's training sample, and the fold that each pack's fit must leave out of it."""

    def __init__(self, training: Training) -> None:
        self.training = training
        examples = [pack for pack in training.examples if pack.key]
        self.crossed = not examples
        if self.crossed:
            packs = [pack for pack in training.packs if pack.key]
        else:
            packs, _ = without_overlap(examples, training.packs)
        # The order of a file's rows must not change a fit.
        packs.sort(key=lambda pack: digest(pack.text))
        self.sample = Sample(packs, duplicate_groups(packs))
        held = list(zip(packs, self.sample.folds, strict=True)) if self.crossed else []
        self._by_text = {pack.text: fold for pack, fold in held}
        self._by_id = {pack.id: pack for pack, _ in held}
        self.folds = range(max(self._by_text.values(), default=-1) + 1)

    @cached_property
    def digest(self) -> str:
        packs = self.sample.packs
        # The text of a row with one column does not name it.
        names = [list(map(str, pack.doc)) for pack in packs[:1] if isinstance(pack.doc, dict)]
        return digest(
            [[(p.text, p.key, p.cluster) for p in packs], names, self.sample.groups, self.crossed]
        )

    @cached_property
    def probes(self) -> dict[tuple[str, str], KeyedPack]:
        """The clean pack behind each of the kit's probe trials, by its id and planted text."""
        kit, packs = self.training.kit, {pack.id: pack for pack in self.training.packs}
        trials = kit.probes(self.training.packs) if kit.probes else ()
        return {(t.pack_id, t.text): packs[t.pack_id] for t in trials if t.pack_id in packs}

    def fold_of(self, pack: Pack[Any]) -> int | None:
        """None for a pack that is new, which the fit on everything may answer."""
        if pack.is_scan:
            return self._by_text.get(pack.shown)
        if pack.text in self._by_text:
            return self._by_text[pack.text]
        if (known := self._by_id.get(pack.id)) is None:
            return None
        words = set(known.text.split())
        edited = known.text in pack.text or 3 * len(words & {*pack.text.split()}) >= 2 * len(words)
        return self._by_text[known.text] if edited or (pack.id, pack.text) in self.probes else None

    @property
    def notices(self) -> tuple[Notice, ...]:
        count, said = len(self.sample.packs), []
        if count < FEW_ROWS:
            said.append(
                note(
                    "few-training-rows",
                    f"There are too few rows to learn from ({count} labelled), so trained floors "
                    f"understate what free code can do. Label at least {FEW_ROWS}.",
                    rows=count,
                )
            )
        elif self.crossed and 2 * self.sample.folds.count(0) > count:
            said.append(
                note(
                    "one-large-cluster",
                    "Most packs are in one cluster or nearly alike, which leaves too few rows to "
                    "learn their answers from. Give a training file.",
                )
            )
        return tuple(said)
