"""The report that is mailed: one file that needs no other, for a reader outside the team."""

from collections.abc import Sequence
from dataclasses import replace

from harness.analysis.overview import Analysis
from harness.analysis.wrong_rows import UserRows
from harness.core.notices import Notice
from harness.report.blocks import Block, Heading, TableBlock
from harness.report.renderers.html import to_document
from harness.report.rewriting import Explainer, with_places, without_examples, without_row_text
from harness.report.sections import wrong_rows
from harness.report.sections.details import details
from harness.report.sections.first_screen import first_screen
from harness.report.sections.names import slice_meanings, what_names_mean

_NO_ROWS = UserRows()
# What a notice says in place of a text that quotes the data.
_UNQUOTED = {
    "export-other-prompts": "The log's calls were not all made with the same prompt.",
    "key-refused-by-type": "Some right answers do not fit the type of the answer.",
}


def html_page(analysis: Analysis, user: UserRows = _NO_ROWS, *, row_text: bool = True) -> str:
    """Without `row_text`, the page quotes no row, no right answer and no option's answer."""
    if not row_text:
        analysis = _with_plain_notices(analysis)
    info = analysis.info
    top: Sequence[Block] = _opening(analysis)
    rest: Sequence[Block] = details(analysis, with_misses=False)
    if not row_text:
        top, rest = without_row_text(top), without_row_text(rest)
    elif analysis.agreement:
        # They are of the very rows that this page lists in full.
        top, rest = without_examples(top), without_examples(rest)
    # An id is one of the row's cells, or else a digest that no reader can look up.
    if not (row_text and user.has_own_ids):
        priced = {name for names in info.stakes.listed for name in names} if info.stakes else ()
        places = {pack: place for pack, place in user.places.items() if pack not in priced}
        top, rest = with_places(top, places), with_places(rest, places)
    words = Explainer(slice_meanings(analysis), [measure.title for measure in info.measures])
    title, *top = words.explained(top)
    rest = words.explained(rest)
    options = wrong_rows.options(analysis) if row_text else []
    return to_document(
        name=info.name,
        title=[title],
        top=top,
        rest=rest,
        row_text=row_text,
        source=user.source,
        only_field=info.fields[0] if len(info.fields) == 1 else "",
        log=info.handover.log if info.handover else "",
        partly_labelled=info.sampled is not None,
        options=options,
        rows=list(wrong_rows.listed_rows(info, options, user)),
        words=sorted(words.met.items()),
    )


def _opening(analysis: Analysis) -> list[Block]:
    """The first screen with nothing cut, and what its names mean before its next section."""
    screen = first_screen(analysis, whole=True)
    table = next((at for at, block in enumerate(screen) if isinstance(block, TableBlock)), 0)
    sections = (at for at in range(table + 1, len(screen)) if isinstance(screen[at], Heading))
    at = next(sections, len(screen))
    return [*screen[:at], *what_names_mean(analysis), *screen[at:]]


def _with_plain_notices(analysis: Analysis) -> Analysis:
    def unquoted(notice: Notice) -> Notice:
        return replace(notice, text=_UNQUOTED.get(notice.code, notice.text))

    notices = tuple(map(unquoted, analysis.info.notices))
    if notices == analysis.info.notices:
        return analysis
    return replace(analysis, info=replace(analysis.info, notices=notices))
