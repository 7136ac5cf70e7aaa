"""The prompt that `harness compare` writes, and the examples in it."""

import json
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from harness.core.accepted import UNSCORED, first_accepted
from harness.core.files import digest, write_atomic
from harness.core.notices import Notice, warning
from harness.core.pack import KeyedPack
from harness.core.whole import EXAMPLES_HEADING
from harness.data.corpus import Corpus
from harness.starter.label_columns import LabelColumn
from harness.values.scalars import Boolean
from harness.words import plural

_USUAL, _MOST = 8, 40
_MOST_CHARACTERS = 8000
# The least share of a prompt's examples that a table must have, to be the one they came from.
_SAME_TABLE = 0.25
_FORMAT = {"format": "prompt examples", "version": 1}


class PromptExample(NamedTuple):
    text: str
    answer: dict[str, Any]


def _example(pack: KeyedPack, labels: Sequence[LabelColumn]) -> PromptExample | None:
    answer = {
        label.field: first_accepted((pack.key or {}).get(label.field, UNSCORED)) for label in labels
    }
    if UNSCORED in answer.values() or pack.blind.needs_ocr:
        return None
    return PromptExample(pack.text, answer)


def _choose(
    packs: Sequence[KeyedPack], labels: Sequence[LabelColumn], most: int
) -> list[PromptExample]:
    """A seeded few, going round the labels so that as many as possible are shown."""
    by_label = defaultdict(list)
    sorting = next((label.field for label in labels if label.choice or label.type == Boolean()), "")
    for pack in sorted(packs, key=lambda pack: digest(pack.text)):
        if example := _example(pack, labels):
            by_label[json.dumps(example.answer.get(sorting))].append(example)
    rounds = filter(None, chain.from_iterable(zip_longest(*by_label.values())))
    chosen: dict[str, PromptExample] = {}
    room = _MOST_CHARACTERS
    for example in islice(rounds, 10 * _MOST):
        if len(chosen) < min(most, _MOST, max(_USUAL, len(by_label))) and len(example.text) <= room:
            chosen.setdefault(example.text, example)
            room -= len(example.text)
    return list(chosen.values())


def examples_file(folder: Path, name: str, corpus: Corpus, labels: Sequence[LabelColumn]) -> Path:
    """Where this table's examples are kept: with those of the same table under an earlier name."""

    def named(name: str) -> Path:
        key = digest([name, [label.field for label in labels], corpus.inputs], 8)
        return folder / f"{name}-{key}.json"

    texts = {pack.text for pack in corpus.examples or corpus.packs}
    found = []
    for file in folder.glob("*.json"):
        if file == named(file.stem.rpartition("-")[0]) and (examples := _load(file)):
            share = sum(example.text in texts for example in examples) / len(examples)
            # Another table with the same columns must not lend its rows to this one's prompt.
            if share >= _SAME_TABLE:
                found.append((file == named(name), share, file.stat().st_mtime, file))
    return max(found)[-1] if found else named(name)


def settle_examples(
    file: Path, corpus: Corpus, labels: Sequence[LabelColumn], *, wanted: bool = True
) -> tuple[list[PromptExample], list[str], list[Notice]]:
    """The prompt's examples, the packs that they give away, and what to say of them.

    The examples that `file` holds are used again, so that a new row changes no prompt.
    """
    pool = corpus.examples or corpus.packs
    if (stored := _load(file)) is None:
        # An example from the scored rows is one row less to score.
        examples = _choose(pool, labels, len(corpus.examples) or len(pool) // 10) if wanted else []
    else:
        examples = _with_current_labels(stored, pool, labels)
    texts, notices = {pack.text for pack in pool}, []
    gone = [example.text for example in examples if example.text not in texts]
    if stored is not None and examples != stored:
        said = "A row in the prompt has a new label, so the earlier replies no longer serve."
        notices.append(warning("prompt-example-relabelled", said))
    if gone:
        # A report may be committed or passed on, so it names no folder of this machine.
        said = (
            f"The prompt still shows {plural(len(gone), 'row')} that the data no longer has, so "
            f"that its replies still serve. To choose again, delete {os.path.relpath(file)}"
        )
        notices.append(warning("prompt-example-gone", said, rows=len(gone)))
    return examples, _given_away(examples, corpus.packs, gone), notices


def _load(file: Path) -> list[PromptExample] | None:
    try:
        return [PromptExample(*example) for example in json.loads(file.read_bytes())["examples"]]
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _with_current_labels(
    stored: Sequence[PromptExample], packs: Sequence[KeyedPack], labels: Sequence[LabelColumn]
) -> list[PromptExample]:
    texts = {example.text for example in stored}
    now = [_example(pack, labels) for pack in packs if pack.text in texts]
    latest = {example.text: example for example in now if example}
    return [old if old in now else latest.get(old.text, old) for old in stored]


def _given_away(
    examples: Sequence[PromptExample], packs: Sequence[KeyedPack], gone: Sequence[str]
) -> list[str]:
    """The packs that the prompt gives away. A text that has `gone` may only have been retyped."""
    from rapidfuzz.fuzz import ratio

    shown = {example.text for example in examples}
    return [
        pack.id
        for pack in packs
        if pack.text in shown or any(ratio(pack.text, text, score_cutoff=90) for text in gone)
    ]


def as_first_asked(file: Path, labels: Sequence[LabelColumn]) -> list[LabelColumn]:
    """The labels with the counts of blanks that the prompt first gave: a new row changes none."""
    try:
        blanks = json.loads(file.read_bytes())["blanks"]
        return [replace(label, blanks=int(blanks[label.field])) for label in labels]
    except (OSError, ValueError, KeyError, TypeError):
        return list(labels)


def save_examples(
    file: Path, examples: Sequence[PromptExample], labels: Sequence[LabelColumn]
) -> None:
    stored = {"examples": examples, "blanks": {label.field: label.blanks for label in labels}}
    write_atomic(file, json.dumps(_FORMAT | stored, indent=1) + "\n")


def write_prompt(labels: Sequence[LabelColumn], examples: Sequence[PromptExample]) -> str:
    """The task and its examples. The reply's outline, which follows it, lists the labels."""
    wanted = "\n".join(f"- {label.field}: {_asked(label)}" for label in labels)
    task = f"You are given one record. Read it, and give:\n{wanted}"
    if not examples:
        return f"{task}\n"
    shown = (
        f"Record:\n{text.strip()}\nAnswer: {json.dumps(answer, ensure_ascii=False)}"
        for text, answer in examples
    )
    return "\n\n".join([task, EXAMPLES_HEADING, *shown]) + "\n"


def _asked(label: LabelColumn) -> str:
    if label.choice:
        return "every label that applies" if label.type.is_set else "the one label that fits best"
    # A record's own 03/04/2026 has two readings, and the model sees more of the record than we do.
    if label.type.is_date:
        return f"{label.words}, as YYYY-MM-DD"
    if Boolean() in label.type.members:
        return label.words
    return f"{label.words}, as the record gives it"
