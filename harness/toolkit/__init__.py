"""What a kit's parser, floors and generator are built from. Bad input raises InputError.

Reading a pack::

    parts = split_sections(text, {"head": "ACCOUNT", "rows": "JOURNAL", "notes": "NOTES"})
    opened = labelled(parts["head"], "opened", DATE).value      # parts[TOP]: above any heading
    size, rate = labelled(parts["head"], "Tier 1, first", INT, "kWh", scaled(4, "c/kWh")).values
    rows = read_rows(parts["rows"], ID, DATE, choice("FEE", "DRAW"), AMOUNT, REST, at_least=1)
    unique(rows)
    ref, day, kind, cents, memo = rows[0].values    # and .number, .text, .note, .whole
    notes = read_notes(parts["notes"])              # each with .text and .number

A string among the cells is fixed wording. The cells are ID, WORD, DATE, DATE_RANGE, MONTH (its
first day), MONTH_RANGE, INT, AMOUNT (cents), TEXT (words in mid-row), REST (to the end of the
line), NOTE (REST, with the lines wrapped or printed below it), choice, scaled, or_dash, maybe and
matching. Declare `matching` cells once, at module level. "NOTE:" lines under a row are its
`.notes`. `with at_line(n):` numbers an error of your own.

Values:      parse_cents, parse_int, parse_date, parse_month, same_cents
Arithmetic:  divide_half_away, add_months, month_end, months_between
Prose:       find_dates, find_amounts, sentences, words, negated, affirms
Masking:     mask_dates, replace_spans, fold_hyphens
Quotes:      locate, fold
Generators:  Deck, Dealer, apportion, line_up, spell_date, spell_month, format_cents, format_scaled
Probes:      add_line
Label gates: run_gate, blocks, exact, rounded, mentions, unprinted, disagreements, closest,
             best_fits, one_of_each
"""

from harness.core.phrases import affirms, negated, sentences, words
from harness.core.quotes import fold, locate
from harness.errors import at_line
from harness.toolkit.cells import (
    AMOUNT,
    DATE,
    DATE_RANGE,
    ID,
    INT,
    MONTH,
    MONTH_RANGE,
    NOTE,
    REST,
    TEXT,
    WORD,
    choice,
    matching,
    maybe,
    or_dash,
    scaled,
)
from harness.toolkit.dates import (
    DATE_STYLES,
    FoundDate,
    add_months,
    find_dates,
    mask_dates,
    month_end,
    months_between,
    replace_spans,
    spell_date,
    spell_month,
)
from harness.toolkit.gates import (
    Block,
    Fields,
    best_fits,
    blocks,
    closest,
    disagreements,
    exact,
    mentions,
    one_of_each,
    rounded,
    run_gate,
    unprinted,
)
from harness.toolkit.labels import labelled, labelled_or_none
from harness.toolkit.layout import TOP, Section, add_line, split_sections
from harness.toolkit.money import (
    divide_half_away,
    find_amounts,
    format_cents,
    parse_cents,
    parse_int,
    same_cents,
)
from harness.toolkit.notes import read_notes
from harness.toolkit.pools import Dealer, Deck, apportion, line_up
from harness.toolkit.shapes import Row
from harness.toolkit.tables import read_rows, unique
from harness.values.dates import DATE_PATTERN, MONTH_NAMES, parse_date, parse_month
from harness.values.numbers import format_scaled
from harness.values.text import fold_hyphens
from harness.words import shown

__all__ = [
    "AMOUNT",
    "DATE",
    "DATE_PATTERN",
    "DATE_RANGE",
    "DATE_STYLES",
    "ID",
    "INT",
    "MONTH",
    "MONTH_NAMES",
    "MONTH_RANGE",
    "NOTE",
    "REST",
    "TEXT",
    "TOP",
    "WORD",
    "Block",
    "Dealer",
    "Deck",
    "Fields",
    "FoundDate",
    "Row",
    "Section",
    "add_line",
    "add_months",
    "affirms",
    "apportion",
    "at_line",
    "best_fits",
    "blocks",
    "choice",
    "closest",
    "disagreements",
    "divide_half_away",
    "exact",
    "find_amounts",
    "find_dates",
    "fold",
    "fold_hyphens",
    "format_cents",
    "format_scaled",
    "labelled",
    "labelled_or_none",
    "line_up",
    "locate",
    "mask_dates",
    "matching",
    "maybe",
    "mentions",
    "month_end",
    "months_between",
    "negated",
    "one_of_each",
    "or_dash",
    "parse_cents",
    "parse_date",
    "parse_int",
    "parse_month",
    "read_notes",
    "read_rows",
    "replace_spans",
    "rounded",
    "run_gate",
    "same_cents",
    "scaled",
    "sentences",
    "shown",
    "spell_date",
    "spell_month",
    "split_sections",
    "unique",
    "unprinted",
    "words",
]
