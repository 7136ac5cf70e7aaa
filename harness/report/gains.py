"""What one arm gains over another, in the table's own figures, and how sure that is."""

from harness.analysis.contests import Contest
from harness.analysis.overview import Analysis
from harness.analysis.scores import Score
from harness.report import words
from harness.report.blocks import Text, code, say
from harness.report.words import amount, documents, exactly, plain


def gain(analysis: Analysis, found: Contest, who: Text) -> Text:
    return (_in_money if analysis.info.stakes else _in_points)(analysis, found, who)


def gets(analysis: Analysis, score: Score) -> Text:
    measure = analysis.headline
    if not (score.count or score.estimated):
        return f"scores {words.figure(score)} on {plain(measure.title)}"
    noun = plain(measure.unit) or "documents"
    where = (code(measure.where), " ") if measure.where else ""
    return f"gets {words.figure(score)} of ", where, f"{noun} right"


def _other(found: Contest) -> Text:
    return "" if found.against.paid else "the free ", code(found.against.label)


def _in_points(analysis: Analysis, found: Contest, who: Text) -> Text:
    ours, theirs = (analysis.figures.arms[arm].score for arm in (found.arm, found.against))
    if ours and theirs:
        figures = gets(analysis, ours), words.figure(theirs)
        facts = say("{} {}, against {} for {}.", who, *figures, _other(found))
    else:
        lead = f"{abs(100 * found.lead):.1f} points {'ahead of' if found.lead >= 0 else 'behind'}"
        facts = say("{} is {} {}.", who, lead, _other(found))
    if found.interval is None:
        return facts, " There are too few separate documents to say how sure that is."
    low, high = (_points(end) for end in found.interval)
    span = f"between {low} points behind and {high} ahead"
    if found.interval.low >= 0:
        span = f"{low} to {high} points ahead"
    elif found.interval.high <= 0:
        span = f"{high} to {low} points behind"
    if found.stopped and not analysis.headline.right_or_wrong:
        span += " in its share of right answers"
    it = "it" if found.against.paid else "the model"
    return facts, f" {_allowing(analysis, found)}, {it} is {span}, with 95% confidence."


def _points(gain: float) -> str:
    """Write a gain in points. One near nought keeps a digit, since its sign decides the verdict."""
    points = abs(100 * gain)
    return f"{points:.1f}" if points >= 0.05 else f"{max(points, 0.01):.2f}"


def _in_money(analysis: Analysis, found: Contest, who: Text) -> Text:
    figures = analysis.figures
    assert figures.volume is not None
    assert found.interval
    ours, theirs = figures.arms[found.arm], figures.arms[found.against]
    calls = "in mistakes and calls together"
    if ours.price is None:
        calls = "before what its own calls cost" if theirs.price else "in mistakes alone"
    elif theirs.price is None:
        calls = "before what that one's calls cost"
    saving = figures.saving(found.arm, found.against)
    moves = "saves {} a month over" if saving >= 0 else "costs {} a month more than"
    facts = say(f"{{}} {moves} {{}}, {calls}.", who, exactly(abs(saving)), _other(found))
    price = -(theirs.price or 0.0) if ours.price is None else found.to_beat or 0.0
    low, high = (amount(abs(figures.volume * (end - price))) for end in found.interval)
    span = f"between a loss of {low} and a saving of {high}"
    if found.interval.low >= price:
        span = f"a saving of {low} to {high}"
    elif found.interval.high <= price:
        span = f"a loss of {high} to {low}"
    return facts, f" {_allowing(analysis, found)}, that is {span}, with 95% confidence."


def _allowing(analysis: Analysis, found: Contest) -> str:
    causes = ["chance"]
    if found.comparison.design_effect > 1:
        causes.append("shared wordings")
    if found.against.paid:
        causes.append("all the options tried")
    elif (tries := analysis.decision.tries) > 1:
        causes.append(f"the {tries:,} paid options tried")
    *first, last = causes
    said = f"Allowing for {', '.join(first)} and {last}" if first else f"Allowing for {last}"
    if len(found.packs) > len(analysis.figures.packs):
        said += f", on all {documents(len(found.packs))} that both answered"
    return said
