"""What `harness.evaluate` returns."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from harness.analysis.overview import Analysis, analyse
from harness.analysis.wrong_rows import UserRows, packs_to_show
from harness.calls.purchase import Purchase
from harness.core.files import write_atomic
from harness.core.progress import step
from harness.data.corpus import Corpus
from harness.data.dataset import Dataset
from harness.errors import InputError
from harness.records.history import Entry
from harness.records.rows import Row
from harness.records.runs import RECORD, KitRun, dump_record
from harness.report import pages
from harness.report.words import file_stem
from harness.run.saving.choosing import Graded
from harness.run.saving.writing import write_folder


class Advice(NamedTuple):
    verdict: str
    # The arm to run, if any was scored.
    use: str | None
    why: str


class Result:
    """One evaluation's result. It prints as the first screen, and shows as HTML in a notebook."""

    def __init__(
        self,
        run: KitRun,
        history: Sequence[Entry],
        purchase: Purchase | None,
        graded: Graded,
        user_rows: UserRows,
        *,
        row_text: bool,
    ) -> None:
        bought = purchase.notices if purchase else []
        warnings = [notice for notice in bought if notice.severity == "warning"]
        self._run = KitRun(replace(run.info, notices=(*warnings, *run.info.notices)), run.rows)
        self._history = {run.info.name: history}
        self._graded, self._user_rows, self._row_text = graded, user_rows, row_text
        self._footer = purchase.describe(warnings=False) if purchase else ""
        # What was bought and what it cost, and why buying stopped early if it did.
        self.receipt = purchase.describe() if purchase else ""
        self.stopped = purchase.stopped.text if purchase and purchase.stopped else ""

    @cached_property
    @step("Comparing the arms")
    def _analysis(self) -> Analysis:
        """The analysis, made once the packs are gone so that a large run never holds both."""
        return analyse(self._run, self._history[self._run.info.name])

    @property
    def rows(self) -> Sequence[Row]:
        """One a case: `arm`, `model`, `pack`, `status`, `answer`, `checks` and `confidence`."""
        return self._run.rows

    @property
    def disagreements(self) -> Sequence[Row]:
        """With no labels, the rows on which the recommended arm differs from the log."""
        return self._analysis.agreement.changed if self._analysis.agreement else []

    @property
    def decision(self) -> Advice:
        decided = self.to_dict()["decision"]
        return Advice(decided["verdict"], decided["use"], decided["why"])

    def to_dict(self) -> dict[str, Any]:
        """The scores, the costs and the decision, as JSON values. An unknown figure is None."""
        return pages.as_dict(self._analysis)

    def to_pandas(self) -> Any:
        """A data frame with a line for each row, and three columns for each graded field."""
        try:
            import pandas
        except ImportError:
            raise InputError("to_pandas needs pandas: pip install pandas") from None
        lines = [_line(row, self._run.info.secondary) for row in self.rows]
        return pandas.DataFrame(lines)

    def write(self, folder: str | PathLike[str]) -> Path:
        """Write the record, and the report as markdown, JSON and HTML. Returns the HTML's path."""
        stem = file_stem(self._run.info.name)
        files = {
            RECORD: dump_record([self._run]),
            **pages.render([self._run], self._history, json=True),
        }
        for name, text in files.items():
            write_atomic(Path(folder, name), text)
        return self.write_html(Path(folder, f"{stem}.html"))

    @step("Writing the report")
    def write_html(self, file: str | PathLike[str], *, row_text: bool | None = None) -> Path:
        """Write the whole report as one file that needs no other.

        It lists the wrong rows with their text. With `row_text=False`, or that setting in
        harness.toml, it quotes no row and no answer.
        """
        row_text = self._row_text if row_text is None else row_text
        page = pages.html_page(self._analysis, self._user_rows, row_text=row_text)
        write_atomic(Path(file), page)
        return Path(file)

    @step("Saving")
    def save(
        self,
        folder: str | PathLike[str],
        arm: str | None = None,
        *,
        with_encoder: bool = False,
        with_examples: bool = False,
    ) -> Path:
        """Save the recommended arm, or a named one, as a folder that `harness.load` opens.

        `with_encoder` puts the sentence encoder inside. A prompt that quotes rows of the data is
        saved only `with_examples`.
        """
        path = Path(folder).expanduser()
        bundle = self._graded.bundle(self._analysis, arm, with_examples=with_examples)
        write_folder(bundle, path, with_encoder=with_encoder)
        return path

    def __repr__(self) -> str:
        screen = pages.to_terminal(pages.first_screen(self._analysis)).rstrip()
        return f"{screen}\n\n{self._footer}" if self._footer else screen

    def _repr_html_(self) -> str:
        return pages.to_html(pages.first_screen(self._analysis))


def user_rows(run: KitRun, corpus: Corpus, dataset: Dataset) -> UserRows:
    """Only the texts that a page may show are kept, so that a result stays small."""
    wanted, source = packs_to_show(run), dataset.path.name if dataset.path else ""
    for notice in corpus.notices:
        if notice.code == "one-sheet-read" and notice.args["file"] == source:
            source += f", on the sheet {notice.args['sheet']}"
    texts = {pack.id: pack.text for pack in corpus.packs if pack.id in wanted}
    return UserRows(source, corpus.places, corpus.has_own_ids, texts)


def _line(row: Row, secondary: Sequence[str]) -> dict[str, Any]:
    counted = [check.ok for check in row.checks if check.field not in secondary]
    prices = [call.usd for call in row.calls]
    line = {
        **{name: getattr(row, name) for name in _COLUMNS},
        "right": all(counted) if counted else None,
        "usd": None if None in prices or not prices else sum(filter(None, prices)),
    }
    line |= {f"answer.{name}": value for name, value in (row.answer or {}).items()}
    for check in row.checks:
        line |= {f"key.{check.id}": check.expected, f"right.{check.id}": check.ok}
    return line


_COLUMNS = ("pack", "arm", "model", "probe", "repeat", "status", "detail", "confidence")
