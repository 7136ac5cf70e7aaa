"""What the names on a page stand for: its options, its score and its slices."""

from harness.analysis.arms import ArmResult
from harness.analysis.overview import Analysis
from harness.report.blocks import Block, Text, bullets, code, joined, listed, say, section
from harness.report.glossary import SLICES
from harness.report.sections.arms import ranked
from harness.report.words import plain

# Their own descriptions are of the method that won, which is for the details.
_AUTO_FLOORS = {
    "commonest": "always gives the commonest answer, whatever the document says",
    "learned-rules": "a short list of keyword rules, learned from the examples",
    "learned": "a small program that learned from the examples, and runs on your own machine",
}


def what_names_mean(analysis: Analysis) -> tuple[Block, ...]:
    arms = ranked(analysis)
    if terms := analysis.info.handover:
        arms = [arm for arm in arms if arm.name in (terms.chain, terms.floor, terms.log)]
    described = [(code(arm.label), ": ", _option(analysis, arm)) for arm in arms]
    info = analysis.info
    slices = dict.fromkeys(filter(None, (*info.slices, analysis.headline.where)))
    explained = (say("The {} documents {}.", code(name), _slice(name)) for name in slices)
    return section(
        "What each option is",
        [bullets(described, len(arms)), joined([_headline(analysis), *explained])],
    )


def _headline(analysis: Analysis) -> Text:
    measure = analysis.headline
    if analysis.agreement or measure.unit or not measure.right_or_wrong or len(measure.fields) < 2:
        return ""
    template = "For {}, a document is right only if each of these is: {}."
    return say(template, code(measure.title), listed(measure.fields))


def slice_meanings(analysis: Analysis) -> dict[str, str]:
    rows = (row for arm in analysis.arms for row in arm.measured.values())
    names = {name for row in rows for name in row.slices}
    return {plain(name, 120): f"These documents {_slice(name)}." for name in sorted(names)}


def _slice(name: str) -> str:
    return SLICES.get(name, "are those that were given this name along with their right answers")


def _option(analysis: Analysis, arm: ArmResult) -> Text:
    price = "Paid." if arm.paid else "Free."
    if arm.route and arm.route.stages:
        first, *rest = map(code, arm.route.stages)
        passes = say("and passes what it is unsure of to {}", joined(rest, ", then "))
        return say("{} answers first, {}. {}", first, passes, price)
    about = plain(arm.info.about).rstrip(".")
    if arm.name in _AUTO_FLOORS and not arm.paid:
        about = _AUTO_FLOORS[arm.name]
    model = say("It asks the model {}.", code(arm.model)) if arm.model else ""
    today = "It is in use today." if arm is analysis.decision.current else ""
    return joined([about and f"{about}.", model, price, today])
