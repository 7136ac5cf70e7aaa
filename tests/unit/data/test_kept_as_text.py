import csv
from pathlib import Path

import pytest

from harness.data.sheets import kept_as_text
from harness.data.table import read_table


@pytest.mark.parametrize(
    ("cell", "wrapped"),
    [
        *((cell, True) for cell in ('=HYPERLINK("x")', "@home", "-SUM(A1)", "-2+3", "+49 30")),
        *((cell, False) for cell in ("-1.5", "a")),
    ],
)
def test_a_kept_cell_is_no_formula_and_reads_back(cell, wrapped, tmp_path):
    with Path(tmp_path, "kept.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["text", "queue"], [kept_as_text(cell), "billing"]])
    assert kept_as_text(cell).startswith('="') == wrapped
    assert read_table(tmp_path / "kept.csv").rows[0].values["text"] == cell
