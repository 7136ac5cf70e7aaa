"""Which packs to label, in what order, and the answers to choose between."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from harness.analysis.key_mistakes import likely_mistakes
from harness.analysis.partial_key import competes, unlabelled
from harness.board.kit_view import KitView
from harness.board.state import State
from harness.core.files import digest
from harness.core.pack import Answer
from harness.core.training import Fittable
from harness.data.labels import Label, Why, distinct_answers, label_fields, seen
from harness.stats.betting import seeded_order
from harness.stats.few_labels import to_label

# So many labels are drawn at random for floors that have nothing else to learn from.
FIRST_LABELS = 200


class Queue:
    """The packs to label. It is made once, so that a label costs only a reading of the files."""

    def __init__(self, state: State, view: KitView) -> None:
        self.kit, self.view = state.project.kit(view.name), view
        self.fields, self.files = label_fields(self.kit), state.project.label_files(view.name)
        self.arms = [arm for arm in view.analysis.arms if competes(arm.info) and arm.measured]
        fitted = [arm for arm in self.kit.arms if isinstance(arm, Fittable)]
        self.learners = [arm for arm in fitted if arm.answers_new_packs and not arm.paid]
        self._seen: dict[str, str] = {}
        given = {x.pack: x.why for x in self.labels() if x.answer and x.why != "review"}
        why = (self._to_teach() or self._to_compare(given)) | given
        # Another seed than the sample's, or the sample would all come first.
        self.why = {pack: why[pack] for pack in seeded_order(why, 1)}
        # The others widen the random draw, so that whoever stops halfway still has a fair sample.
        drawn: Why = "sample" if {"disagreement", "sample"} & {*why.values()} else "random"
        unkeyed = (p.id for p in view.corpus.whole.packs if not p.key and p.id not in why)
        self.others: dict[str, Why] = dict.fromkeys(seeded_order(unkeyed), drawn)

    def wanted(self, *, everything: bool) -> dict[str, Why]:
        """The packs that decide the verdict, and with `everything` the others after them."""
        return self.why | self.others if everything else self.why

    def _to_teach(self) -> dict[str, Why]:
        """Packs at random, while a floor has no log and too few labels to learn from."""
        corpus = self.view.corpus.whole
        has_log = any(arm.paid and not arm.info.shares for arm in self.arms)
        untaught = [arm for arm in self.learners if not (has_log and arm.learns_from_logs)]
        if corpus.examples or not untaught:
            return {}
        wanted = FIRST_LABELS - sum(1 for pack in corpus.to_learn_from() if pack.key)
        unkeyed = seeded_order(pack.id for pack in corpus.packs if not pack.key)
        return dict.fromkeys(unkeyed[: max(0, wanted)], "random")

    def _to_compare(self, given: Mapping[str, Why]) -> dict[str, Why]:
        """The disagreements, and a sample of the rest. These labels teach no floor."""
        if len(self.arms) == 1 and self.arms[0].name in {arm.name for arm in self.learners}:
            return {}
        found = unlabelled(self.view.info, [(arm.info, arm.measured) for arm in self.arms])
        disputed = {pack for each in found for pack in each.disputed}
        rest = {pack for each in found for pack in each.ties}
        rest |= {pack for pack, why in given.items() if why == "sample"}
        why: dict[str, Why] = dict.fromkeys(disputed, "disagreement")
        why |= dict.fromkeys(to_label(rest, disputed), "sample")
        return why

    def choices(self, name: str) -> list[Any]:
        """A field's listed values, or else the texts that have been typed for it."""
        kinds = [field.kind for field in self.kit.graded if field.name == name]
        if not any(kind.is_text and not kind.choices for kind in kinds):
            return [choice for kind in kinds for choice in kind.choices]
        typed = (label.answer.get(name) for label in self.labels() if label.answer)
        return sorted({value for value in typed if isinstance(value, str)})

    def labels(self) -> list[Label]:
        """The labels that are about a pack as it now is."""
        labels, corpus = self.files.read(), self.view.corpus
        for id in {label.pack for label in labels} - self._seen.keys():
            self._seen[id] = seen(corpus.pack(id)) if id in corpus.by_id else ""
        return [label for label in labels if label.seen == self._seen[label.pack]]

    def answers(self, id: str) -> list[Answer]:
        """The whole answers that the arms gave, each once."""
        rows = [arm.measured[id] for arm in self.arms if id in arm.measured]
        found = []
        for row in rows:
            given = row.answer or {}
            if all(name in given and name not in row.misfits for name in self.fields):
                found.append({name: given[name] for name in self.fields})
        return distinct_answers(self.kit, found)

    @cached_property
    def _against_the_key(self) -> dict[str, list[Answer]]:
        """By pack: the key's values, and the others on which every good arm agrees."""
        return {
            pack: [{c.field: c.expected for c in misses}, {c.field: c.got for c in misses}]
            for pack, misses in likely_mistakes(self.kit, self.arms, self.fields).items()
        }

    def doubts(self, labels: Sequence[Label]) -> dict[str, list[Answer]]:
        """Likely mistakes: every good arm agrees against the key, or two labels differ."""
        given: dict[str, list[Answer]] = defaultdict(list)
        for label in labels:
            if label.answer:
                earlier = [] if label.why == "review" else given[label.pack]
                given[label.pack] = [*earlier, label.answer]
        twice = {p: distinct_answers(self.kit, each) for p, each in given.items() if len(each) > 1}
        differing = {pack: answers for pack, answers in twice.items() if len(answers) > 1}
        return differing | {p: a for p, a in self._against_the_key.items() if p not in given}


def in_turn(packs: Iterable[str], labels: Sequence[Label]) -> list[str]:
    """The packs in their order, with those that were skipped after the rest."""
    skipped = {label.pack: label.at for label in labels if not label.answer}
    return sorted(packs, key=lambda pack: skipped.get(pack, ""))


def shuffled(id: str, answers: Iterable[Mapping[str, object]]) -> list[Answer]:
    """The answers, in an order that says nothing of who gave which."""
    return sorted(answers, key=lambda answer: digest([id, answer]))
