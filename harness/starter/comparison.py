"""From one labelled table to a kit and its corpus, with no project and no code."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness.arms.encoders.encoder import full_name
from harness.core.kit import Kit
from harness.core.lean import seldom_collecting
from harness.core.progress import step
from harness.core.stakes import Stakes
from harness.data.corpus import Corpus
from harness.data.dataset import Dataset
from harness.data.holding_out import LARGE
from harness.data.key_files import key_files
from harness.data.keys import ABOUT_THE_PACK
from harness.data.leaks import load_screened
from harness.data.log_key import failed_rows
from harness.data.rows import TableRow
from harness.data.table import Table, read_table
from harness.errors import InputError
from harness.project import Project
from harness.project.project import OWN
from harness.run.evaluate import refuse_errors
from harness.run.evaluation import Evaluation
from harness.run.options import BuyOptions
from harness.run.selection import Selection
from harness.run.teachers import teaching_cases
from harness.serving.log import is_log
from harness.starter.blueprint import Blueprint, arm_name
from harness.starter.compare_options import (
    CompareOptions,
    column_or_share,
    current_name,
    headline_measure,
    log_prices,
    named_models,
    own_prompts,
    recorded_answers,
    settle_agreement,
    stakes_of,
    word_map,
)
from harness.starter.exported import FIGURES, with_costs, with_export_defaults
from harness.starter.from_log import from_log
from harness.starter.label_columns import infer
from harness.starter.prompt import (
    as_first_asked,
    examples_file,
    save_examples,
    settle_examples,
    write_prompt,
)
from harness.starter.to_label import columns_to_fill, filled_cells, labels_to_fill, lone_log
from harness.values.names import bare_name
from harness.words import plural

_PLAIN_ID = re.compile(r"[\w#./-]{1,64}")
# With this many unlabelled rows, an estimate also prices answers to at most so many of them.
_WORTH_TEACHING, _MOST_TAUGHT = 200, 5000
_SCORED_OF_LARGE, _ENOUGH_CLUSTERS = 0.2, 100


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """All that `harness compare` has worked out before any arm runs."""

    options: CompareOptions
    blueprint: Blueprint
    kit: Kit
    dataset: Dataset
    corpus: Corpus
    stakes: Stakes | None
    # Rows that stand in the prompt, and so are not scored.
    left_out: Sequence[str] = ()

    def describe(self) -> list[str]:
        """What was inferred, as lines for the terminal."""
        corpus, keyed = self.corpus, sum(1 for pack in self.corpus.packs if pack.key)
        reads = ", ".join(corpus.inputs) or "the files"
        if files := sum(1 for pack in corpus.packs if pack.file):
            reads += f" ({plural(files, 'PDF or image', 'PDFs or images')})"
        if len(corpus.inputs) > 1 and not self.options.inputs:
            reads += " (--input chooses among them)"
        rows = f"{plural(keyed, 'row')} {'set aside' if corpus.agreement else 'scored'}"
        if self.options.to_label:
            rows = f"{len(corpus.packs):,}"
        elif corpus.examples:
            rows += f", and {len(corpus.examples):,} to learn from"
        else:
            rows += ", each by floors that learned from the others"
        if (unlabelled := len(corpus.packs) - keyed) and not self.options.to_label:
            rows += f"; {unlabelled:,} have no label"
        if self.left_out:
            rows += f"; {len(self.left_out):,} stand in the prompt"
        return [
            f"Reads   {reads}",
            *([f"Ids     {self.dataset.id}"] if self.dataset.id else []),
            *(
                f"Gives   {label.field if self.options.to_label else label.column}: {label.words}"
                for label in self.blueprint.labels
            ),
            f"Rows    {rows}",
        ]

    @step("Pricing the model")
    def estimate(self, project: Project, options: BuyOptions) -> str:
        """What it would cost to ask the models that are named, or else the default one."""
        models = self.blueprint.models or [project.models.default or "openai"]
        kit = replace(self.blueprint, models=models).kit()
        project.use(kit, self.corpus, self.stakes, None)
        evaluation = Evaluation(project, own=True)
        cases = evaluation.plan(kit.name, Selection(only_keyed=True, markers=frozenset({"paid"})))
        flags = " ".join(f"--model {model}" for model in models)
        lines = [f"With {flags} --run-paid: {evaluation.estimate(cases, options)}"]
        unlabelled = sum(1 for pack in self.corpus.packs if not pack.key)
        if self.options.teach or (self.options.models and unlabelled >= _WORTH_TEACHING):
            count = min(unlabelled, self.options.teach or _MOST_TAUGHT)
            more = evaluation.estimate(teaching_cases(project, kit.name, most=count), options)
            lines.append(f"Besides, with --teach {count}, for the floors to learn from: {more}")
        return "\n".join(lines)


@seldom_collecting()
@step("Reading the table")
def prepare(project: Project, asked: CompareOptions) -> Comparison:
    """Read the table, infer its labels, and build the kit and the corpus."""
    notices = []
    if is_log(asked.file):
        asked, how = from_log(project, asked)
        notices.append(how)
    table = _read(asked.file, asked, id=asked.id)
    figures: Sequence[str] = ()
    if table.is_export:
        # An export gives only the columns that are asked for.
        asked, figures = with_export_defaults(asked), FIGURES
        table = _read(asked.file, asked, figures, asked.id)
    name = lone_log(asked, table) if asked.to_label and not asked.labels else ""
    if asked.to_label:
        asked = replace(asked, labels=columns_to_fill(asked, table), examples=False)
    asked = settle_agreement(asked)
    train = _read(asked.train, asked, figures) if asked.train else None
    columns = list(
        dict.fromkeys(asked.labels if asked.to_label else map(table.column, asked.labels))
    )
    rows = [*table.rows, *(_spelled_as(columns, train) if train else ())]
    asked = replace(asked, id=asked.id or _id_column(asked, columns, rows))
    failed = failed_rows(rows, columns) if asked.agreement else set()
    answered = [row for place, row in enumerate(rows) if place not in failed]
    if asked.to_label:
        labels = labels_to_fill(asked, table, name)
    else:
        labels = infer(columns, answered, asked.types)
    keyed = [label for label in labels if not asked.to_label or filled_cells(rows, label.column)]
    recorded: dict[str, str | Mapping[str, str]] = dict(recorded_answers(asked))
    if asked.agreement and len(labels) > 1:
        recorded = {name: {label.field: label.column for label in labels} for name in recorded}
    if table.is_export:
        recorded = {name: with_costs(source, labels) for name, source in recorded.items()}
    blueprint = Blueprint(
        name=arm_name(asked.file.stem) or "job",
        labels=labels,
        measure=headline_measure(asked, labels),
        recorded=recorded,
        prices=log_prices(asked),
        map=word_map(asked, labels),
        models=named_models(project, asked.models),
        prompts=own_prompts(asked),
        send=asked.send,
        encoder=full_name(asked.encoder),
        review_cost=asked.review_cost,
    )
    dataset = Dataset(
        asked.file,
        labels={label.field: label.column for label in keyed} or None,
        inputs=list(asked.inputs) or _inputs(asked, columns, rows[0]),
        id=asked.id,
        cluster=asked.cluster,
        encoding=asked.encoding,
        split=column_or_share(asked.split) or _share_to_score(asked, table, columns),
        file=asked.file_column,
        agreement=asked.agreement,
    )
    dataset, corpus = _load(blueprint.kit(), dataset, table, asked, train)
    corpus = replace(corpus, notices=(*notices, *corpus.notices))
    if asked.teach and all(pack.key for pack in corpus.packs):
        raise InputError("--teach needs rows that have no label", file=asked.file)
    if asked.send != "text" and not any(pack.file for pack in corpus.packs):
        raise InputError("--send needs PDFs or images; name their column with --file")
    left_out: list[str] = []
    if not (blueprint.prompts or asked.agreement):
        file = examples_file(project.root / OWN / "examples", blueprint.name, corpus, labels)
        examples, given_away, changes = settle_examples(file, corpus, labels, wanted=asked.examples)
        worded = as_first_asked(file, labels)
        blueprint = replace(blueprint, prompts={"": write_prompt(worded, examples)})
        if blueprint.models:
            project.own_folder()
            save_examples(file, examples, worded)
            left_out = given_away
            corpus = replace(corpus, notices=(*corpus.notices, *changes))
    return Comparison(
        options=replace(asked, current=current_name(asked)),
        blueprint=blueprint,
        kit=blueprint.kit(),
        dataset=dataset,
        corpus=corpus.without(left_out),
        stakes=stakes_of(asked, labels),
        left_out=left_out,
    )


def _share_to_score(asked: CompareOptions, table: Table, labels: Sequence[str]) -> float | None:
    """A large table needs no cross-fitting, unless a share of it would hold too few clusters."""
    if asked.train or asked.agreement or asked.to_label or asked.file.is_dir():
        return None
    if asked.cluster:
        column = table.column(asked.cluster)
        clusters = {str(row.values.get(column) or row.line) for row in table.rows}
        if len(clusters) < _ENOUGH_CLUSTERS:
            return None
    labelled = max(len(filled_cells(table.rows, column)) for column in labels)
    return _SCORED_OF_LARGE if labelled > LARGE else None


def _named_columns(asked: CompareOptions) -> list[str]:
    single = (asked.split, asked.cluster, asked.file_column)
    return [*asked.labels, *asked.inputs, *asked.predicted, *filter(None, single)]


def _read(
    path: Path, asked: CompareOptions, figures: Sequence[str] = (), id: str | None = None
) -> Table:
    """The table that holds the labels: the file itself, or a folder's key."""
    if path.is_dir():
        if not (found := key_files(path)):
            cause = "a folder needs its labels in a gold.csv, with an `id` column"
            raise InputError(cause, file=path)
        path = found[0]
    named = [*_named_columns(asked), *figures]
    return read_table(path, id=id, encoding=asked.encoding, expect=named)


def _load(
    kit: Kit, dataset: Dataset, table: Table, asked: CompareOptions, train: Table | None
) -> tuple[Dataset, Corpus]:
    """The dataset with its inputs settled, and its corpus, from the tables already read."""
    is_folder = asked.file.is_dir()
    screened, corpus = load_screened(
        kit,
        dataset if is_folder else replace(dataset, source=table),
        chosen=bool(asked.inputs),
        key=table if is_folder else None,
        train=asked.train if asked.train and asked.train.is_dir() else train,
    )
    refuse_errors(corpus)
    return replace(screened, source=asked.file), corpus


def _spelled_as(columns: Sequence[str], table: Table) -> Iterator[TableRow]:
    """A training table's rows, with its label columns named as the scored table names them."""
    names = {table.column(column): column for column in columns}
    for row in table.rows:
        yield replace(row, values={names.get(n, n): value for n, value in row.values.items()})


def _id_column(
    asked: CompareOptions, labels: Sequence[str], rows: Sequence[TableRow]
) -> str | None:
    """A column such as "Claim ID" that names each row, in a table with no `id` of its own."""
    if rows[0].id:
        return None
    taken = set(map(bare_name, (*labels, *_named_columns(asked))))
    for name in rows[0].values:
        if name.lower().endswith(("_id", " id")) and bare_name(name) not in taken:
            ids = {str(row.values.get(name) or "").strip().casefold() for row in rows}
            if len(ids) == len(rows) and all(map(_PLAIN_ID.fullmatch, ids)):
                return name
    return None


def _inputs(asked: CompareOptions, labels: Sequence[str], row: TableRow) -> list[str] | None:
    """The default inputs, where one has a name that a key reserves. Else None serves."""
    used = (*labels, *asked.predicted, "id", asked.id, asked.split, asked.cluster)
    taken = {bare_name(name) for name in used if name}
    others = [name for name in row.values if bare_name(name) not in taken]
    reserved = {*map(bare_name, ABOUT_THE_PACK)} & {*map(bare_name, others)}
    return others if reserved and not asked.file.is_dir() else None
