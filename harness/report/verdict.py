"""The decision in plain words, for someone who knows the job and not the statistics."""

from harness.analysis.arms import ArmResult, awaiting_labels
from harness.analysis.contests import Contest
from harness.analysis.decision import Decision
from harness.analysis.faults import Fault
from harness.analysis.overview import Analysis
from harness.report.blocks import Paragraph, Text, code, joined, quote, say, strong
from harness.report.gains import gain, gets
from harness.report.money import cheaper_option
from harness.report.words import documents, exactly

_FAULTS = {
    "failed": "The calls of {} failed on {}{}.",
    "cut off": "The replies of {} were cut off at their token ceiling on {}{}.",
    "crashed": "{} raised an error on {}{}.",
    "other words": "The replies of {} do not fit the answer type on {}{}.",
}


def verdict(analysis: Analysis) -> Paragraph:
    title = strong(f"Verdict: {headline(analysis.decision)}.")
    return Paragraph(
        joined([title, action(analysis), why(analysis, named=True), _conclusion(analysis)]),
        "verdict",
    )


def headline(decision: Decision) -> str:
    if decision.verdict == "no verdict":
        return "no verdict yet"
    if decision.verdict == "too close to call" and (found := decision.replacement) and found.better:
        return "too close to call, but switch"
    return decision.verdict


def action(analysis: Analysis) -> Text:
    decision = analysis.decision
    use, subject = code(decision.use), decision.subject
    if decision.current and decision.arm is decision.current:
        keep = say("Keep {}, which runs today.", use)
        if not cheaper_option(analysis):
            return keep
        return keep, " It stays until another is shown to be better, and not just to look cheaper."
    if decision.verdict == "no verdict":
        return ""
    if found := decision.replacement:
        return say("Replace {} with {}.", code(found.against.label), use)
    if decision.verdict == "too close to call":
        return say("Run {} for now, though it is unproven.", use)
    if subject and subject.slice and analysis.bar:
        rest = code(analysis.bar.label)
        return say(
            "Run {} on the {} documents, and {} on the rest.", use, code(subject.slice), rest
        )
    return say("Run {}.", use)


def why(analysis: Analysis, *, named: bool = False) -> Text:
    """Give the reason for the verdict. `named` says that the arm to use has just been named."""
    decision = analysis.decision
    if decision.obstacle == "broken":
        faults = (fault_text(fault) for fault in decision.deciding[:2])
        return joined(["The run was broken in a way that could decide it.", *faults])
    if decision.replacement:
        return _replacing(analysis, decision.replacement, named)
    if (found := decision.subject) is None:
        return joined([_not_compared(analysis), _on_part(analysis)])
    facts = gain(analysis, found, _subject(analysis, found, named))
    return joined([facts, _on_part(analysis), _undecided(analysis, found)])


def _replacing(analysis: Analysis, found: Contest, named: bool) -> Text:
    """Say what could replace the paid arm that runs today, and what a switch risks."""
    who: Text = "It" if named else code(found.arm.label)
    if not found.better:
        who = say("No replacement is shown to be safe. The nearest, {},", code(found.arm.label))
    return joined([gain(analysis, found, who), _risk(analysis, found), _on_part(analysis)])


def _risk(analysis: Analysis, found: Contest) -> str:
    if found.doubt == "gaps":
        return "But missing answers could turn that."
    if found.doubt == "uneven":
        return "But the big groups of related documents disagree."
    if analysis.info.stakes:
        return ""
    if not found.to_beat:
        return "" if found.better else "It is no cheaper, so it must be shown to be ahead."
    allowed = f"the {100 * analysis.info.margin:g} points allowed"
    return (
        f"So any loss is within {allowed}." if found.better else f"So it may lose over {allowed}."
    )


def _on_part(analysis: Analysis) -> str:
    figures = analysis.figures
    if figures.slice or all(len(arm.worth) <= len(figures.packs) for arm in figures.arms):
        return ""
    return f"All figures are for the {documents(len(figures.packs))} that the options share."


def _undecided(analysis: Analysis, found: Contest) -> Text:
    obstacle = analysis.decision.obstacle
    if obstacle == "gaps":
        arms = (found.arm, *(arm for arm in analysis.arms if arm.is_free_option))
        return "But ", lacks(next(arm for arm in arms if arm.gaps)), " Those could decide it."
    if obstacle == "uneven":
        return "But that counts each group of related documents once, and the big groups disagree."
    return "Whether it pays depends on its price, which is not known." if obstacle else ""


def waiting(analysis: Analysis) -> str:
    packs = awaiting_labels(analysis.arms)
    return f"The options disagree on {documents(len(packs))} with no label yet."


def lacks(arm: ArmResult) -> Text:
    return say("{} has no answer for {}.", code(arm.label), documents(len(arm.gaps)))


def fault_text(fault: Fault) -> Text:
    """What broke, and what to change."""
    detail = fault.rows[0].detail if fault.kind != "cut off" else ""
    how_many = f"{len(fault.rows):,} of {documents(len(fault.arm.measured))}"
    cause = say(" ({})", quote(detail, 70)) if detail else ""
    remedy = {
        "failed": say(
            "Run again with {}; if the service is busy, raise {} or lower {}.",
            *map(code, ("--retry-set-aside", "attempts", "--concurrency")),
        ),
        "cut off": say("Raise the model's {}, and run again.", code("extra_output_tokens")),
        "crashed": "Mend its code, and run again.",
        "other words": "Have its prompt ask for the key's own words, and run again.",
    }
    return say(_FAULTS[fault.kind], code(fault.arm.label), how_many, cause), " ", remedy[fault.kind]


def _not_compared(analysis: Analysis) -> Text:
    decision, bar = analysis.decision, analysis.bar
    if decision.obstacle == "no key":
        return "No document has been labelled, so there are answers and no scores."
    if decision.obstacle == "free text":
        return (
            "The right answers are free text, and next to no answer matches one word for word, so "
            "the scores say nothing of which option is better. What can be graded is labels, yes "
            "or no, numbers, dates, text that is copied from the document, and lists of those."
        )
    if decision.obstacle == "which model":
        return say("{} runs today, and was tried with several models.", code(analysis.info.current))
    if decision.obstacle == "unlabelled":
        return waiting(analysis)
    if decision.obstacle == "no floor":
        return "No free option was scored, so there is nothing to compare the model with."
    said: Text = "No paid option has been scored."
    if decision.obstacle == "part of a run":
        said = "No paid option has been compared with free code on all of the documents."
        most = max(decision.partial, key=lambda arm: len(arm.measured), default=None)
        if decision.contests:
            said, most = "What runs today has not been scored in full.", decision.current
        if most and bar and bar.complete and len(most.measured) < len(bar.measured):
            share = f"{len(most.measured):,} of {len(bar.measured):,}"
            said = say("{} {} has answers for only {}.", said, code(most.label), share)
    if not (bar and (shown := analysis.figures.of(bar)) and shown.score):
        return said
    cost = ""
    if (bill := analysis.figures.bills.get(bar)) and shown.loss is not None:
        cost = f" Its mistakes cost {exactly(bill.mistakes)} a month."
    best = say("The best free one is {}, which {}.", code(bar.label), gets(analysis, shown.score))
    return said, " ", best, cost


def _subject(analysis: Analysis, found: Contest, named: bool) -> Text:
    name = code(found.arm.label)
    if named and found.arm is analysis.decision.arm:
        return "On the former, it" if found.slice else "It"
    if found.slice:
        return say("On the {} documents, {}", code(found.slice), name)
    if found.arm is analysis.figures.best_paid and len(analysis.decision.overall) > 1:
        return say("The best paid option, {},", name)
    return name


def _conclusion(analysis: Analysis) -> str:
    decision, info = analysis.decision, analysis.info
    if decision.replacement:
        if not decision.replacement.better:
            return ""
        if decision.verdict != "too close to call":
            unproven = decision.replacement.arm.paid and decision.subject
            if unproven and not unproven.better:
                return "Free code alone may do as well, but is not shown to be a safe switch."
            return ""
        if decision.replacement.arm.paid:
            return "The close call is whether free code alone would do as well."
        return "The close call is whether a paid option would do better still."
    if decision.verdict == "too close to call":
        return "That is too little evidence either to pay for it or to rule it out."
    if decision.verdict != "keep the free code":
        return ""
    if (found := decision.subject) and found.stopped:
        aim = "pay for itself" if info.stakes else f"gain {100 * info.margin:g} points"
        return f"Buying stopped once no model was likely to {aim}."
    none = "No model that ran in full" if decision.partial else "No model tried"
    if info.stakes:
        return f"{none} would pay for itself."
    return (
        f"{none} would gain {100 * info.margin:g} points, the least taken to be worth paying for."
    )
