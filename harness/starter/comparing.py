"""From one labelled table to a kit and its corpus, with no project and no code."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness.core.errors import InputError
from harness.core.files import digest
from harness.core.kit import Kit
from harness.core.notices import Notice, warning
from harness.core.stakes import Stakes
from harness.core.words import plural
from harness.data.corpus import Corpus, load_corpus
from harness.data.dataset import Dataset
from harness.data.keys import ABOUT_THE_PACK
from harness.data.leaks import giveaways
from harness.data.listing import key_files
from harness.data.table import read_table
from harness.data.table_files import TableRow, bare_name
from harness.project import Project
from harness.project.project import OWN
from harness.run.evaluate import refuse_errors
from harness.starter import prompting
from harness.starter.compare_options import (
    CompareOptions,
    column_or_share,
    headline_measure,
    named_models,
    recorded_answers,
    stakes_of,
)
from harness.starter.drafting import Draft, arm_name
from harness.starter.inferring import LabelColumn, infer
from harness.toolkit.decoding import read_text

_PLAIN_ID = re.compile(r"[\w#./-]{1,64}")


@dataclass(frozen=True, kw_only=True)
class Job:
    question: CompareOptions
    draft: Draft
    kit: Kit
    dataset: Dataset
    corpus: Corpus
    stakes: Stakes | None
    # Rows that stand in the prompt, and so are not scored.
    left_out: Sequence[str] = ()

    def describe(self) -> list[str]:
        """What was inferred."""
        corpus, keyed = self.corpus, sum(1 for pack in self.corpus.packs if pack.key)
        files, asked = sum(1 for pack in corpus.packs if pack.file), self.question
        rows = f"{plural(keyed, 'row')} scored"
        if corpus.examples:
            rows += f", and {len(corpus.examples):,} to learn from"
        else:
            rows += ", each by floors that learned from the others"
        counts = {
            "have no label": len(corpus.packs) - keyed,
            "stand in the prompt": len(self.left_out),
        }
        rows += "".join(f"; {count:,} {why}" for why, count in counts.items() if count)
        return [
            f"Reads   {', '.join(corpus.inputs) or 'the files'}"
            + f" ({plural(files, 'PDF or image', 'PDFs or images')})" * bool(files)
            + " (--input chooses among them)" * (len(corpus.inputs) > 1 and not asked.inputs),
            *([f"Ids     {asked.id}"] if asked.id else []),
            *(f"Gives   {label.column}: {label.words}" for label in self.draft.labels),
            f"Rows    {rows}",
        ]


def prepare(project: Project, asked: CompareOptions) -> Job:
    columns, rows = _label_rows(asked)
    asked = replace(asked, id=asked.id or _id_column(asked, columns, rows))
    labels, inputs = infer(columns, rows), list(asked.inputs) or _inputs(asked, columns, rows[0])
    del rows
    name = arm_name(asked.file.stem) or "job"
    models = named_models(project, asked.models)
    draft = Draft(
        name=name,
        about=f"Fill in the column{'s' * bool(columns[1:])} {', '.join(columns)}",
        labels=labels,
        measure=headline_measure(asked, labels),
        recorded=recorded_answers(asked),
        usd_per_pack=asked.usd_per_row,
        send=asked.send,
    )
    dataset = Dataset(
        asked.file,
        labels={label.field: label.column for label in labels},
        inputs=inputs,
        **{option: getattr(asked, option) for option in ("id", "cluster", "encoding")},
        split=column_or_share(asked.split),
        file=asked.file_column,
    )
    kit = draft.kit()
    corpus = load_corpus(kit, dataset, train=asked.train, hidden=kit.hidden_columns)
    refuse_errors(corpus)
    if asked.send != "text" and not any(pack.file for pack in corpus.packs):
        raise InputError("--send needs PDFs or images; name their column with --file")
    prompts = {arm_name(path.stem): read_text(path) for path in asked.prompts}
    if len(prompts) < len(asked.prompts) or (prompts and not models):
        raise InputError("--prompt needs a --model, and each prompt a file name of its own")
    left_out: list[str] = []
    leaks = (found for label in labels for found in giveaways(corpus, label.field))
    warnings = [found.describe(f"--predicted {found.column}", "--input") for found in leaks]
    if not prompts:
        key = digest([name, [label.field for label in labels], corpus.inputs], 8)
        file = project.root / OWN / "examples" / f"{name}-{key}.json"
        examples, gone, changes = _examples(file, corpus, labels)
        prompts = {"": prompting.write_prompt(labels, examples)}
        if models:
            project.own_folder()
            prompting.keep(file, examples)
            left_out = prompting.standing_in(examples, corpus.packs, gone)
            warnings += changes
    draft = replace(draft, models=models, prompts=prompts, max_tokens=_ceiling(labels))
    return Job(
        question=asked,
        draft=draft,
        kit=draft.kit(),
        dataset=dataset,
        corpus=replace(corpus, notices=(*warnings, *corpus.notices)).without(left_out),
        stakes=stakes_of(asked, labels),
        left_out=left_out,
    )


def _examples(
    file: Path, corpus: Corpus, labels: Sequence[LabelColumn]
) -> tuple[list[prompting.PromptExample], list[str], list[Notice]]:
    """The prompt's examples, the texts of those that the data no longer has, and what to say."""
    pool = corpus.examples or corpus.packs
    if (stored := prompting.kept(file)) is None:
        # An example from the scored rows is one row less to score.
        return prompting.choose(pool, labels, len(corpus.examples) or len(pool) // 10), [], []
    examples, texts = prompting.follow(stored, pool, labels), {pack.text for pack in pool}
    gone, said = [example.text for example in examples if example.text not in texts], []
    if examples != stored:
        said.append(
            warning(
                "prompt-example-relabelled",
                "A row in the prompt has a new label, so the earlier replies no longer serve.",
            )
        )
    if gone:
        said.append(
            warning(
                "prompt-example-gone",
                f"The prompt still shows {plural(len(gone), 'row')} that the data no longer has, "
                f"so that its replies still serve. To choose again, delete {file}",
                rows=len(gone),
            )
        )
    return examples, gone, said


def _label_rows(asked: CompareOptions) -> tuple[list[str], list[TableRow]]:
    """The label columns as the file spells them, and the rows of both files under those names."""
    table = read_table(
        _labelled(asked.file), id=asked.id, encoding=asked.encoding, expect=asked.labels
    )
    columns, rows = list(dict.fromkeys(map(table.column, asked.labels))), list(table.rows)
    if asked.train:
        more = read_table(_labelled(asked.train), encoding=asked.encoding, expect=columns)
        names = {more.column(column): column for column in columns}
        rows += (
            replace(row, values={names.get(n, n): v for n, v in row.values.items()})
            for row in more.rows
        )
    return columns, rows


def _id_column(
    asked: CompareOptions, labels: Sequence[str], rows: Sequence[TableRow]
) -> str | None:
    """A column such as "Claim ID" that names each row, in a table with no `id` of its own."""
    used = (*labels, *asked.inputs, *asked.predicted, asked.split, asked.cluster, asked.file_column)
    taken = {bare_name(name) for name in used if name}
    for name in () if rows[0].id or asked.recorded else rows[0].values:
        if name.lower().endswith(("_id", " id")) and bare_name(name) not in taken:
            ids = {str(row.values.get(name) or "").strip().casefold() for row in rows}
            if len(ids) == len(rows) and all(map(_PLAIN_ID.fullmatch, ids)):
                return name
    return None


def _inputs(asked: CompareOptions, labels: Sequence[str], row: TableRow) -> list[str] | None:
    """None is every other column, but for those that describe a pack in a kit's key."""
    used = (*labels, *asked.predicted, "id", asked.id, asked.split, asked.cluster)
    taken = {bare_name(name) for name in used if name}
    others = [name for name in row.values if bare_name(name) not in taken]
    reserved = {*map(bare_name, ABOUT_THE_PACK)} & {*map(bare_name, others)}
    return others if reserved and not asked.file.is_dir() else None


def _labelled(path: Path) -> Path:
    """The table that holds the labels."""
    if not path.is_dir():
        return path
    if not (found := key_files(path)):
        raise InputError("a folder needs its labels in a gold.csv, with an `id` column", file=path)
    return found[0]


def _ceiling(labels: Sequence[LabelColumn]) -> int:
    """Tokens for a reply. It goes by the type alone, so that a new row changes no request."""
    return sum(1024 if "[" in label.annotation else 128 for label in labels)
