"""The board's labels laid over the user's own key, and where the two are in conflict."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness.core.comparing import is_unscored
from harness.core.kit import Kit
from harness.core.notices import Notice, note, warning
from harness.core.pack import Answer, KeyedPack
from harness.data.corpus import Corpus
from harness.data.keys import type_keys
from harness.data.labels import Label, LabelFiles, label_fields, seen, spellings
from harness.data.rows import TableRow
from harness.values.validators import has_own_rules
from harness.words import plural


@dataclass(frozen=True)
class Standing:
    """What a pack's labels and the user's own key say about it."""

    pack: str
    # The latest label of each field.
    label: Answer
    key: Answer
    latest: Label | None
    # The fields on which the two differ.
    differing: tuple[str, ...]
    # Whether any of those was not chosen over the key as it now is.
    conflict: bool

    @property
    def answer(self) -> Answer:
        """What the arms are graded against."""
        return {**self.key, **self.label}


def standing(kit: Kit, corpus: Corpus, pack: KeyedPack, labels: Sequence[Label]) -> Standing:
    """`labels` are the pack's own, the oldest first."""
    own = corpus.own_keys.get(pack.id, pack.key) or {}
    unscored = {f.column for f in kit.graded if is_unscored(own.get(f.column), f.kind)}
    key = {name: own[name] for name in label_fields(kit) if name in own and name not in unscored}
    label, over, latest = {}, {}, None
    for each in labels:
        for name, value in (each.answer or {}).items():
            label[name], over[name], latest = value, each.over or {}, each
    differing = tuple(name for name in label if name in key and not _agrees(kit, key, label, name))
    conflict = not all(_agrees(kit, key, over[name], name) for name in differing)
    return Standing(pack.id, label, key, latest, differing, conflict)


def _agrees(kit: Kit, key: Answer, other: Answer, name: str) -> bool:
    """Whether `other` has the key's value of a field, in any spelling."""
    if name not in other:
        return False
    if other[name] == key[name]:
        return True
    spelled = spellings(kit, key)
    return name in spelled and spelled == spellings(kit, {**key, name: other[name]})


def standings(kit: Kit, corpus: Corpus, labels: Iterable[Label]) -> dict[str, Standing]:
    """The standing of each labelled pack. `labels` are about packs as they now are."""
    by_pack: dict[str, list[Label]] = defaultdict(list)
    for label in labels:
        if label.answer:
            by_pack[label.pack].append(label)
    labelled = (pack for pack in corpus.packs if pack.id in by_pack)
    return {pack.id: standing(kit, corpus, pack, by_pack[pack.id]) for pack in labelled}


def laid_over(kit: Kit, corpus: Corpus, files: LabelFiles) -> Corpus:
    """The corpus with its labels. A later label of a field stands over an earlier, or the key."""
    given = [found for found in files.placed() if found[0].answer]
    # Where the key is a log's answers, a label in it would change what agreement means.
    if not given or corpus.agreement:
        return corpus
    packs, errors = {pack.id: pack for pack in corpus.packs}, [*corpus.errors]
    rows: dict[Path, list[TableRow]] = defaultdict(list)
    current, outdated = [], set()
    for label, path, line in given:
        if label.pack in packs and seen(packs[label.pack]) == label.seen:
            rows[path].append(TableRow(line, dict(label.answer or {}), line, id=label.pack))
            current.append((label, rows[path][-1]))
        else:
            outdated.add(label.pack)
    for path, found in rows.items():
        errors += type_keys(kit, found, path, [])
    own_keys = {label.pack: packs[label.pack].key or {} for label, _ in current}
    for label, row in current:
        values = row.values
        if label.answer and has_own_rules(kit.answer):
            # A label has been through the answer type's validators, and they must not run twice.
            values = {name: label.answer.get(name, value) for name, value in values.items()}
        pack = packs[label.pack]
        packs[label.pack] = replace(pack, key={**(pack.key or {}), **values})
    notices = [said for said in corpus.notices if not (own_keys and said.code == "no-key")]
    if lost := len(outdated - own_keys.keys()):
        text = f"{plural(lost, 'label is', 'labels are')} not used, "
        text += "as the document has since changed or gone."
        notices.append(note("labels-unused", text, labels=lost))
    notices += _about_conflicts(standings(kit, corpus, (label for label, _ in current)))
    chosen = [label for label, _ in current if label.why in ("disagreement", "sample")]
    return replace(
        corpus,
        packs=tuple(packs.values()),
        errors=tuple(errors),
        notices=tuple(notices),
        own_keys=own_keys,
        picked=frozenset(label.pack for label in chosen),
        sampled=tuple(sorted({c.pack for c in chosen if c.why == "sample"})) if chosen else None,
    )


def _about_conflicts(labelled: Mapping[str, Standing]) -> list[Notice]:
    packs = [id for id, found in labelled.items() if found.conflict]
    if not packs:
        return []
    text = (
        f"{plural(len(packs), 'label')} from the board and your own key are in conflict, as on "
        f"{packs[0]}. The board's label is used until you settle it on the board's Label page."
    )
    return [warning("labels-conflict", text, labels=len(packs))]
