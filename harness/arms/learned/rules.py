"""Short lists of rules that a person can read. In each, the first that applies decides."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Any

import numpy as np

from harness.arms.learned.cache import cached
from harness.arms.learned.columns import Columns, InputRow
from harness.arms.learned.features import Terms
from harness.arms.learned.goal import Goal
from harness.arms.learned.slots import Found, Part, Place, Slot, title
from harness.arms.learned.text import words
from harness.arms.store import Array


def shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _text_facts(text: str, column: str) -> list[str]:
    said = [word for word in words(text) if word[0].isalnum()]
    return [f'{column} has "{part}"' for part in (*said, *map(" ".join, pairwise(said)))]


def facts(terms: Terms, row: InputRow) -> set[str]:
    """All that a rule may ask about a row, in the words in which the rule is shown."""
    found = {f'{name} is "{row[name].casefold()}"' for name in terms.columns.named("category")}
    for name in terms.texts:
        found.update(cached(_text_facts, row[name], name))
    for name, cuts in terms.cuts.items():
        if (value := terms.columns.number(row, name)) is not None:
            found.update(f"{name} {'<' if value < cut else '>='} {cut:.10g}" for cut in cuts)
    if terms.likeness.pairs:
        ways = {"=": "both sides have", "~": "only one side has"}
        found.update(f'{ways[t[0]]} "{t[1:]}"' for t in terms.likeness.terms(row) if t[0] in ways)
        alike = terms.likeness.overall(row)
        found.update(
            f"the sides are {'under' if alike < n / 10 else 'at least'} {n}0% alike"
            for n in range(1, 10)
        )
    return found


@dataclass(frozen=True)
class Rules(Part):
    terms: Terms
    # For each slot: what must hold, the value, and how often that was right. The last asks nothing.
    lists: list[tuple[Place, list[tuple[list[str], Any, float]]]]

    def answer_row(self, row: InputRow) -> Iterator[Found]:
        known = facts(self.terms, row)
        for place, rules in self.lists:
            _, value, chance = next(rule for rule in rules if known.issuperset(rule[0]))
            yield Found(place, value, chance)

    def describe(self) -> Iterator[tuple[Place, str]]:
        return ((place, "keyword rules") for place, _ in self.lists)

    def lines(self) -> Iterator[str]:
        for place, rules in self.lists:
            for asked, value, _ in rules:
                when = f"if {' and '.join(asked)}" if asked else "otherwise"
                if asked or value or not isinstance(place[-1], list):
                    yield f"{title(place)}: {shown(value)} {when}"


def fit_rules(
    slots: Sequence[Slot],
    columns: Columns,
    rows: Sequence[InputRow],
    goal: Goal,
    most: int,
) -> Rules:
    from sklearn.feature_extraction.text import CountVectorizer

    terms = Terms.of(columns, rows, paired=min(len(slot.classes) for slot in slots) <= 6)
    # Only common words make rules, and a sample shows which those are.
    step = 1 + sum(len(cell) for row in rows for cell in row.values()) // 3_000_000
    counter = CountVectorizer(analyzer=lambda row: ["", *facts(terms, row)], dtype=np.float32)
    holds = counter.fit_transform(rows[::step])
    holds = (counter.transform(rows) if step > 1 else holds).tocsc()
    common = np.flatnonzero(np.diff(holds.indptr) >= max(2, len(rows) // 2000)).tolist()
    names = sorted(counter.vocabulary_)
    # Of two rules that do equally well, the shorter is taken.
    common.sort(key=lambda at: len(names[at]))
    holds, asked = holds[:, common].tocsr(), [[names[at]] for at in common]
    lists = []
    for slot in slots:
        at, labels = np.array(list(slot.labels.items())).T
        weights = slot.weights[at]
        truth = np.eye(len(slot.classes))[labels] * weights[:, None]
        own = holds[at].tocsc()
        leanings = [goal.costs(slot)] if len(slots) > 10 else goal.leanings(slot, 6)
        tried = [_learn(own, asked, truth, costs, most) for costs in leanings]
        rules, deciding = max(tried, key=lambda t: goal.score(slot, truth, _given(*t)))
        right = np.bincount(deciding, weights * (_given(rules, deciding) == labels), len(rules))
        chances = (right + 0.5) / (np.bincount(deciding, weights, len(rules)) + 2)
        listed = [
            (when, slot.classes[c], float(p)) for (when, c), p in zip(rules, chances, strict=True)
        ]
        lists.append((slot.place, listed[::-1]))
    return Rules(terms, lists)


def _given(rules: list[tuple[list[str], int]], deciding: Array) -> Array:
    given: Array = np.array([label for _, label in rules])[deciding]
    return given


def _learn(
    holds: Any, asked: list[list[str]], truth: Array, costs: Array, most: int
) -> tuple[list[tuple[list[str], int]], Array]:
    """Rules, each overruling those before it, and the number of the one that decides each row."""
    from scipy.sparse import hstack

    prices = truth @ costs
    usual = int(prices.sum(0).argmin())
    rules: list[tuple[list[str], int]] = [([], usual)]
    deciding, paying = np.zeros(len(truth), int), prices[:, usual].copy()
    if not asked:
        return rules, deciding
    totals = holds.T @ prices
    # Facts that tell most alone are tried in twos as well.
    sizes = np.diff(holds.indptr)[:, None]
    telling = np.abs(totals - sizes * prices.mean(0)).max(1) / np.sqrt(sizes[:, 0] + 20)
    if twos := list(combinations(np.argsort(-telling, kind="stable")[:30], 2)):
        first, second = np.array(twos).T
        both = holds[:, first].multiply(holds[:, second])
        holds, totals = hstack([holds, both], "csc"), np.vstack([totals, both.T @ prices])
        asked = [*asked, *(asked[a] + asked[b] for a, b in twos)]
    least = totals.min(1)
    for _ in range(2 * most):
        best = int((holds.T @ paying - least).round(6).argmax())
        label, rows = int(totals[best].argmin()), holds[:, best].nonzero()[0]
        gains = paying[rows] - prices[rows, label]
        # It must mend clearly more than it breaks, and more than a row or two of a large set.
        if gains.sum() <= (1.3 if len(truth) < 200 else 2) * np.sqrt((gains**2).sum()):
            least[best] = np.inf
        elif len(rules) <= most:
            deciding[rows], paying[rows] = len(rules), prices[rows, label]
            rules.append((asked[best], label))
    return rules, deciding
