"""A small job whose HTML report has awkward rows in it."""

import csv

from pydantic import BaseModel

from harness import Floor, Kit, evaluate

MARKUP = '</script><img src=x onerror="document.title=1"><!-- {{ 7 }} &amp;'
ARABIC = "أين طلبي رقم 12؟"
TEXTS = ["two\nlines, café", MARKUP, ARABIC, "long " + "x" * 20_000]
TEXTS += [f"secret ticket {n} " + "abcdefghijklmnopqrstuvwxyz"[n:] for n in range(20)]


class Answer(BaseModel):
    name: str


def _crash_on_markup(pack):
    if pack.text == MARKUP:
        raise ValueError(pack.text)
    return {"name": f"secret-{TEXTS.index(pack.text) or '<b>'}"}


def evaluated(folder, *, ids=False):
    """`never` is wrong on every row, and `mostly` on the first two."""
    rows = [{"text": text, "name": f"secret-{n}"} for n, text in enumerate(TEXTS)]
    if ids:
        rows = [{"id": f"secret{n}@example.com", **row} for n, row in enumerate(rows)]
    with (folder / "rows.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    arms = [Floor("never", lambda pack: {"name": "nobody"}), Floor("mostly", _crash_on_markup)]
    return evaluate(Kit(name="names", answer=Answer, arms=arms), folder / "rows.csv")
