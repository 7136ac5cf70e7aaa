"""Which packs to label, in what order, and the answers to choose between."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from math import fsum

from harness.analysis.arms import ArmResult
from harness.analysis.partial_key import competes, unlabelled
from harness.board.state import KitView, State
from harness.core.files import digest
from harness.core.grading import ABSENT, Check
from harness.core.pack import Answer
from harness.data.labels import Label, Why, label_fields, seen, spellings
from harness.run.refresh import replay
from harness.stats.betting import seeded_order
from harness.stats.few_labels import to_label

# An arm is good if it is right on nearly as many packs as the best, or is one of the best two.
_NEARLY = 0.9


class Queue:
    """The packs to label. It is made once, so that a label costs only a reading of the files."""

    def __init__(self, state: State, view: KitView) -> None:
        self.kit, self.view, self._evaluation = state.project.kit(view.name), view, state.evaluation
        self.fields, self.files = label_fields(self.kit), state.project.label_files(view.name)
        self.arms = [arm for arm in view.analysis.arms if competes(arm.info) and arm.measured]
        self._seen: dict[str, str] = {}
        found = unlabelled(view.info, [(arm.info, arm.measured) for arm in self.arms])
        disputed = {pack for each in found for pack in each.disputed}
        chosen = {x.pack: x.why for x in self.labels() if x.answer and x.why != "review"}
        rest = {pack for each in found for pack in each.ties}
        rest |= {pack for pack, why in chosen.items() if why == "sample"}
        why: dict[str, Why] = dict.fromkeys(disputed, "disagreement")
        why |= dict.fromkeys(to_label(rest, disputed), "sample")
        why |= chosen
        # Another seed than the sample's, or the sample would all come first.
        self.why = {pack: why[pack] for pack in seeded_order(why, 1)}

    def labels(self) -> list[Label]:
        """The labels that are about a pack as it now is."""
        labels, corpus = self.files.read(), self.view.corpus
        for id in {label.pack for label in labels} - self._seen.keys():
            self._seen[id] = seen(corpus.pack(id)) if id in corpus.by_id else ""
        return [label for label in labels if label.seen == self._seen[label.pack]]

    def answers(self, id: str) -> list[Answer]:
        """The whole answers that the arms gave, each once."""
        found = []
        for row in (arm.measured[id] for arm in self.arms if id in arm.measured):
            if row.answer is None:
                row = replay(self._evaluation, row, self.view.corpus.pack(id))
            given = row.answer or {}
            if all(name in given and name not in row.misfits for name in self.fields):
                found.append({name: given[name] for name in self.fields})
        return self._distinct(found)

    @cached_property
    def _against_the_key(self) -> dict[str, list[Answer]]:
        """By pack: the key's values, and the others on which every good arm agrees."""
        right = {arm: fsum(each.share for each in arm.headline.values()) for arm in self.arms}
        ranked = sorted((a for a in self.arms if not a.info.shares), key=lambda a: -right[a])
        good = [a for n, a in enumerate(ranked) if n < 2 or right[a] >= _NEARLY * right[ranked[0]]]
        if len(good) < 2:
            return {}
        found: dict[str, list[Answer]] = {}
        for id, row in good[0].measured.items():
            missed = (c for c in row.checks if not c.ok and c.field in self.fields)
            if alike := [c for c in missed if self._all_give(good, id, c)]:
                found[id] = [{c.field: c.expected for c in alike}, {c.field: c.got for c in alike}]
        return found

    def _all_give(self, arms: Sequence[ArmResult], id: str, miss: Check) -> bool:
        rows = (arm.measured[id] for arm in arms if id in arm.measured)
        checks = (c for row in rows if miss.field not in row.misfits for c in row.checks)
        # A grader of the kit's own may show anything as what it got.
        plain = any(field.name == miss.field and field.by_type for field in self.kit.graded)
        given = [
            {c.field: c.got} for c in checks if c.id == miss.id and not c.ok and c.got != ABSENT
        ]
        return plain and len(given) == len(arms) and len(self._distinct(given)) == 1

    def _distinct(self, answers: Iterable[Answer]) -> list[Answer]:
        return [*{digest(spellings(self.kit, answer)): answer for answer in answers}.values()]

    def doubts(self, labels: Sequence[Label]) -> dict[str, list[Answer]]:
        """Likely mistakes: every good arm agrees against the key, or two labels differ."""
        given: dict[str, list[Answer]] = defaultdict(list)
        for label in labels:
            if label.answer:
                earlier = [] if label.why == "review" else given[label.pack]
                given[label.pack] = [*earlier, label.answer]
        distinct = {pack: self._distinct(each) for pack, each in given.items() if len(each) > 1}
        differing = {pack: answers for pack, answers in distinct.items() if len(answers) > 1}
        return differing | {p: a for p, a in self._against_the_key.items() if p not in given}


def in_turn(packs: Iterable[str], labels: Sequence[Label]) -> list[str]:
    """The packs in their order, with those that were skipped after the rest."""
    skipped = {label.pack: label.at for label in labels if not label.answer}
    return sorted(packs, key=lambda pack: skipped.get(pack, ""))


def shuffled(id: str, answers: Iterable[Mapping[str, object]]) -> list[Answer]:
    """The answers, in an order that says nothing of who gave which."""
    return sorted(answers, key=lambda answer: digest([id, answer]))
