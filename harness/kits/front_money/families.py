"""The kinds of account in the corpus. Each plants one thing in a clean draft."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from typing import Literal

from . import wordings as w
from .draft import Draft, Entry
from .rules import CAGE, LEDGER, PATRON_TYPES, SIGNS, Source

# The two rows of the movement that a family works on.
Pair = dict[Source, Entry]
Pool = tuple[str, ...]


@dataclass(frozen=True)
class Family:
    """`quiet` is how long ago the last plain patron line falls; "any" is mostly recent."""

    weight: int
    plant: Callable[[Draft, Pair], None]
    # "real": a note changes the answer. "decoy": a note only looks as if it might.
    note: Literal["real", "decoy", ""] = ""
    quiet: Literal["any", "idle", "on the window", "a day short"] = "any"
    types: tuple[str, ...] = PATRON_TYPES


def _nothing(draft: Draft, pair: Pair) -> None:
    pass


def _one_sided(draft: Draft, pair: Pair) -> None:
    draft.entries.remove(draft.either(pair))


def _duplicate(draft: Draft, pair: Pair) -> None:
    draft.repeat(draft.either(pair))


def _amount(draft: Draft, pair: Pair) -> None:
    pair[LEDGER].cents += draft.rng.choice((-9_000, -2_700, -100, 900, 4_500, 300_000))


def _late_line(draft: Draft, pair: Pair) -> None:
    draft.entries.remove(draft.add(draft.late_day())[LEDGER])


def _small_balance(draft: Draft, pair: Pair) -> None:
    cage = [entry for entry in draft.entries if entry.source == CAGE]
    moved = sum(SIGNS[entry.type] * entry.cents for entry in cage)
    draft.opening = draft.de_minimis - moved


def _void(draft: Draft, *entries: Entry) -> None:
    for entry in entries:
        day = draft.between(entry.day, min(draft.end, entry.day + timedelta(6)))
        entry.note = draft.word(w.VOID_UNDATED + w.VOID_DATED, "void", on=day)


def _void_one_side(draft: Draft, pair: Pair) -> None:
    _void(draft, draft.either(pair))


def _void_unbooked(draft: Draft, pair: Pair) -> None:
    draft.entries.remove(pair[LEDGER])
    _void(draft, pair[CAGE])


def _void_both(draft: Draft, pair: Pair) -> None:
    _void(draft, *pair.values())


def _void_repeat(draft: Draft, pair: Pair) -> None:
    first = draft.either(pair)
    _void(draft, draft.rng.choice((first, draft.repeat(first))))


def _void_late(draft: Draft, pair: Pair) -> None:
    draft.either(pair).note = draft.word(w.VOID_DATED, "void", on=draft.late_day())


def _void_decoy(pool: Pool, draft: Draft, pair: Pair) -> None:
    """Some are missing from the ledger, so that a note on a lone row is no sign of a void."""
    entry = draft.either(pair)
    entry.note = draft.word(pool, on=draft.between(entry.day, draft.end))
    if entry.source == CAGE and draft.dealer.deal((True, False)):
        draft.entries.remove(pair[LEDGER])


def _noted(pool: Pool, means: str, draft: Draft, pair: Pair) -> None:
    draft.either(pair).note = draft.word(pool, means)


def _fee(pool: Pool, means: str, misses: tuple[int, ...], draft: Draft, pair: Pair) -> None:
    fee = draft.rng.randrange(1_250, 6_000, 250)
    pair[LEDGER].cents -= fee + draft.dealer.deal(misses)
    draft.either(pair).note = draft.word(pool, means, fee=fee)


def _recent(types: tuple[str, ...], pool: Pool, means: str, draft: Draft, pair: Pair) -> None:
    _noted(pool, means, draft, draft.add(draft.recent_day(), types))


def _open_dispute(draft: Draft) -> date:
    day = draft.between(draft.start, draft.before_end(20))
    draft.notes.append(draft.word(w.DISPUTE_OPENED, "dispute-opened", on=day))
    return day


def _disputed(also: Callable[[Draft, Pair], None], draft: Draft, pair: Pair) -> None:
    also(draft, pair)
    opened = _open_dispute(draft)
    sequel = draft.dealer.deal(("none", "none", "goes on", "goes on", "ends late"))
    if sequel == "goes on":
        day = draft.between(opened + timedelta(2), draft.end)
        draft.notes.append(draft.word(w.DISPUTE_ENDED_DECOYS, "dispute-continues", on=day))
    elif sequel == "ends late":
        draft.notes.append(draft.word(w.DISPUTE_ENDED, "dispute-ended", on=draft.late_day()))


def _sometimes_break(draft: Draft, pair: Pair) -> None:
    draft.dealer.deal((_nothing, _amount, _duplicate))(draft, pair)


def _dispute_ended(draft: Draft, pair: Pair) -> None:
    _sometimes_break(draft, pair)
    _open_dispute(draft)
    day = draft.before_end(draft.dealer.deal((0, 6, 15)))
    draft.notes.append(draft.word(w.DISPUTE_ENDED, "dispute-ended", on=day))


def _dispute_late(draft: Draft, pair: Pair) -> None:
    draft.notes.append(draft.word(w.DISPUTE_OPENED, "dispute-opened", on=draft.late_day()))


def _no_dispute(pool: Pool, draft: Draft, pair: Pair) -> None:
    _sometimes_break(draft, pair)
    draft.notes.append(draft.word(pool, on=draft.between(draft.start, draft.end)))


_BY_BANK = ("DEPOSIT", "WITHDRAWAL")
_ON_REQUEST = ("FEE", "SWEEP", "STATEMENT")
_absent = partial(_recent, PATRON_TYPES)
_authorised = partial(_recent, _ON_REQUEST)
_real_fee = partial(_fee, w.GROSS_NET_FEE, "fee")

# The weights add up to the 56 packs of the committed corpus.
FAMILIES = {
    "clean": Family(1, _nothing),
    "one-sided": Family(2, _one_sided),
    "duplicate": Family(1, _duplicate),
    "amount": Family(1, _amount),
    "window-reached": Family(1, _nothing, quiet="on the window"),
    "window-missed": Family(1, _nothing, quiet="a day short"),
    "de-minimis": Family(1, _small_balance, quiet="idle", types=("WITHDRAWAL", "DRAW")),
    "late-line": Family(1, _late_line, quiet="idle"),
    "void-one-side": Family(2, _void_one_side, "real"),
    "void-unbooked": Family(2, _void_unbooked, "real"),
    "void-both-sides": Family(2, _void_both, "real"),
    "void-duplicate": Family(1, _void_repeat, "real"),
    "void-not-done": Family(2, partial(_void_decoy, w.VOID_NOT_DONE), "decoy"),
    "void-of-other": Family(1, partial(_void_decoy, w.VOID_OF_OTHER), "decoy"),
    "void-undone": Family(1, partial(_void_decoy, w.VOID_UNDONE), "decoy"),
    "void-late": Family(1, _void_late, "decoy"),
    "fee-ties": Family(3, partial(_real_fee, (0,)), "real", types=_BY_BANK),
    "fee-misses": Family(2, partial(_real_fee, (-1, 1)), "decoy", types=_BY_BANK),
    "fee-decoy": Family(
        2, partial(_fee, w.GROSS_NET_FEE_DECOYS, "nothing", (0,)), "decoy", types=_BY_BANK
    ),
    "misposted": Family(3, partial(_noted, w.MISPOSTED, "misposted"), "real"),
    "misposted-decoy": Family(2, partial(_noted, w.MISPOSTED_DECOYS, "nothing"), "decoy"),
    "absent": Family(4, partial(_absent, w.PATRON_ABSENT, "patron-absent"), "real", "idle"),
    "absent-decoy": Family(2, partial(_absent, w.PATRON_ABSENT_DECOYS, "nothing"), "decoy", "idle"),
    "authorised": Family(
        3, partial(_authorised, w.PATRON_AUTHORISED, "patron-authorised"), "real", "idle"
    ),
    "authorised-decoy": Family(
        2, partial(_authorised, w.PATRON_AUTHORISED_DECOYS, "nothing"), "decoy", "idle"
    ),
    "dispute": Family(2, partial(_disputed, _nothing), "real"),
    "dispute-and-amount": Family(2, partial(_disputed, _amount), "real"),
    "dispute-and-duplicate": Family(1, partial(_disputed, _duplicate), "real"),
    "dispute-ended": Family(3, _dispute_ended, "decoy"),
    "dispute-late": Family(1, _dispute_late, "decoy"),
    "dispute-decoy": Family(1, partial(_no_dispute, w.DISPUTE_OPENED_DECOYS), "decoy"),
    "inquiry": Family(2, partial(_no_dispute, w.INQUIRIES), "decoy"),
}
