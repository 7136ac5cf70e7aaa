"""How much wider the five kits' intervals are, with packs that share a note's wording as clusters.

`python bench/wordings.py` reads the baseline. docs/recorded-model.md has the method.
"""

import importlib
import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import product
from math import sqrt
from statistics import fmean

from rapidfuzz import fuzz
from tabulate import tabulate

from harness.core.guardrails import strings_in
from harness.project import Project
from harness.run.answerer import accepted_analysis
from harness.values.plain import jsonable

MODEL = "smollm3"


def wordings_by_pack(project: Project, name: str) -> dict[str, set[str]]:
    """The generator's wordings in the notes that the reader asks about."""
    kit = project.kit(name)
    module = importlib.import_module(f"{project.table(name).module}.wordings")
    pool = set(strings_in(jsonable([pools for n, pools in vars(module).items() if n.isupper()])))
    pieces = {w: re.split(r"\{\w+\}", w.lower().rstrip(".")) for w in pool if len(w.split()) > 2}
    found = {}
    for pack in project.corpus(name).packs:
        if kit.refuse and kit.refuse(pack.blind):
            continue
        text = " ".join(pack.text.lower().split())
        asked = [ask.text.lower() for ask in kit.reader.asks(pack.blind)]
        found[pack.id] = {
            wording
            for wording, parts in pieces.items()
            if re.search(".{1,40}?".join(map(re.escape, parts)), text)
            # The question masks dates and ids, so it is only like the wording.
            and any(fuzz.partial_ratio(max(parts, key=len), note) >= 80 for note in asked)
        }
    return found


def widening(values: Mapping[str, float], wordings: Mapping[str, set[str]]) -> str:
    """The root of the design effect, where a pack may be in several clusters at once."""
    mean, count = fmean(values.values()), len(values)
    linked = [(a, b) for a, b in product(values, values) if a == b or wordings[a] & wordings[b]]
    together = sum((values[a] - mean) * (values[b] - mean) for a, b in linked)
    alone = sum((value - mean) ** 2 for value in values.values())
    # Each sum is divided by what it would be for independent packs of unit variance.
    effect = together / (count - len(linked) / count) / (alone / (count - 1))
    # Where clusters overlap widely, the estimate of a variance can fall below zero.
    return f"{sqrt(effect):.2f}×" if effect > 0 else "–"


def line(project: Project, name: str) -> list[str]:
    analysis, wordings = accepted_analysis(project, name), wordings_by_pack(project, name)
    reader = next(arm for arm in analysis.arms if (arm.model, arm.name) == (MODEL, "reader"))
    ours = {pack: tally.share for pack, tally in reader.headline.items()}
    gains = {pack: share - analysis.bar.headline[pack].share for pack, share in ours.items()}
    users = defaultdict(set)
    for pack in ours:
        for wording in wordings[pack]:
            users[wording].add(pack)
    sharing = set().union(*(packs for packs in users.values() if len(packs) > 1))
    commonest = {
        pack: set(sorted(wordings[pack], key=lambda w: (-len(users[w]), w))[:1]) for pack in ours
    }
    widths = (widening(values, by) for by in (commonest, wordings) for values in (ours, gains))
    return [name, f"{len(sharing)} of {len(ours)}", *widths]


if __name__ == "__main__":
    project = Project.find()
    heads = ["Kit", "Packs that share", "Score", "Gain", "Score, multiway", "Gain, multiway"]
    print(tabulate([line(project, name) for name in project.kit_names], heads, "github"))
