"""What the choice costs, and why a cheaper or better-scoring option was passed over."""

from harness.analysis.alternatives import among_the_paid, mistakes_spared
from harness.analysis.arms import ArmResult
from harness.analysis.contests import Contest
from harness.analysis.overview import Analysis
from harness.report import words
from harness.report.blocks import Text, code, joined, listed, say
from harness.report.words import amount
from harness.words import dollars


def money(analysis: Analysis) -> Text:
    decision, found = analysis.decision, analysis.decision.subject
    passed_over = _cheaper_row(analysis) or _free_code_today(analysis)
    if found is None or decision.obstacle == "broken":
        return passed_over
    price = _at_most(found) if analysis.info.stakes else _break_even(analysis, found)
    if decision.replacement and not analysis.info.stakes:
        price = _saving(analysis, decision.replacement)
    return joined([passed_over, price, _not_the_top_score(analysis)])


def cheaper_option(analysis: Analysis) -> ArmResult | None:
    """The option with the lowest total, if that is not the one to run."""
    decision, figures = analysis.decision, analysis.figures
    use, cheapest = decision.arm, next((a for a in figures.options if a in figures.bills), None)
    if decision.obstacle or not (use and cheapest and use in figures.bills):
        return None
    return cheapest if figures.saving(cheapest, use) > 0 else None


def _cheaper_row(analysis: Analysis) -> Text:
    """Say why the option with the lowest total is not the one to run."""
    decision, use, cheapest = analysis.decision, analysis.decision.arm, cheaper_option(analysis)
    if not (use and cheapest):
        return ""
    saving = analysis.figures.saving(cheapest, use)
    reason = "that may be chance"
    if cheapest.price is None:
        reason = "the price of its calls is not known"
    elif use is decision.current:
        reason += ", and what runs today has the benefit of the doubt"
    elif use.paid and cheapest.paid:
        reason = "it is less sure to pay"
    said = "{} costs {} a month less than {} here, but {}."
    return say(said, code(cheapest.label), words.exactly(saving), code(use.label), reason)


def _saving(analysis: Analysis, switch: Contest) -> Text:
    """Say what a switch saves in calls, and when today's arm pays against free code alone."""
    old, new = (analysis.figures.arms[arm] for arm in (switch.against, switch.arm))
    own = next(each for each in analysis.decision.overall if each.arm is switch.against)
    if old.price is None or new.price is None:
        return "What a switch saves is not known, as a price is missing."
    usd = words.exactly(
        abs(words.as_printed(1000 * old.price) - words.as_printed(1000 * new.price))
    )
    change = f"save {usd}" if old.price >= new.price else f"cost {usd} more"
    saves = say("A switch to {} would {} per 1,000 documents.", code(new.label), change)
    if switch.better:
        return saves
    return saves, say(" Against the free {}, ", code(own.against.label)), _break_even(analysis, own)


def _not_the_top_score(analysis: Analysis) -> Text:
    figures, chosen = analysis.figures, analysis.decision.arm
    use = figures.of(chosen) if chosen else None
    paid = (arm for arm in figures.arms.values() if arm.contends)
    top = max(paid, key=lambda arm: arm.score.rate if arm.score else 0, default=None)
    if not (use and top and use.score and top.score and top.score.rate > use.score.rate):
        return ""
    said = say("{} has a higher score than {}", code(top.label), code(use.label))
    return (said, ", but its mistakes cost more.") if (top.loss or 0) > (use.loss or 0) else ""


def _at_most(found: Contest) -> Text:
    if found.to_beat is not None or found.interval is None or found.hopeless:
        return ""
    likely, sure = (amount(1000 * gain) for gain in (found.lead, found.interval.low))
    if found.lead <= 0:
        said = f"at best pays at up to {amount(1000 * found.interval.high)} per 1,000 documents"
    else:
        said = f"breaks even at {likely} per 1,000 documents"
        said += f", and safely pays at under {sure}" if found.interval.low > 0 else ""
    return code(found.arm.label), f" {said}."


def _break_even(analysis: Analysis, found: Contest) -> Text:
    arm, name = analysis.figures.of(found.arm) or found.arm, code(found.arm.label)
    spared = mistakes_spared(analysis, found)
    if arm.price is None:
        if found.hopeless:
            return ""
        fewer = f", but it makes {1000 * spared:,.0f} fewer mistakes per 1,000 documents"
        return say("What {} costs is not known{}.", name, fewer if spared > 0 else "")
    if not arm.price:
        return say("The calls of {} cost nothing.", name)
    price = amount(1000 * arm.price)
    if arm.cost and arm.cost.projected:
        price = f"a projected {price}"
    costs = say("{} costs {} per 1,000 documents", name, price)
    if spared <= 0:
        return costs, ", and makes no fewer mistakes."
    usd = dollars(arm.price / spared)
    mistake = words.priced(analysis.info)
    return costs, f". If these rates hold, it pays when one {mistake} costs you more than {usd}."


def _free_code_today(analysis: Analysis) -> Text:
    found = analysis.decision.switch
    if found is None or found.against.paid or found.better:
        return ""
    names = code(found.arm.label), code(found.against.label)
    return say("{} is the best free option here, but is not shown to beat {}.", *names)


def paid_systems(analysis: Analysis) -> Text:
    if not (contests := among_the_paid(analysis)):
        return ""
    leads = "costs least in all" if analysis.info.stakes else "scores highest"
    said = [say("Of the paid systems, {} {}.", code(contests[0].arm.label), leads)]
    if beaten := [found.against.label for found in contests if found.better]:
        said.append(say("It is shown to beat {}.", listed(beaten, 3)))
    if close := [found.against.label for found in contests if not found.better]:
        said.append(say("Its lead over {} may be chance.", listed(close, 3)))
    return joined(said)
