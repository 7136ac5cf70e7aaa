"""The sections about paid arms: what they cost, and how they read."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from harness.analysis.arms import ArmResult
from harness.analysis.comparison import compare
from harness.analysis.costs import Cost, cost_of
from harness.analysis.overview import Analysis
from harness.analysis.scores import same_packs
from harness.report import words
from harness.report.blocks import Parts, Text, bullets, code, fold, listed, say, table, value
from harness.report.sections.arms import named
from harness.report.words import DASH, plural


def costs(analysis: Analysis) -> Parts:
    paid = {arm: arm.cost for arm in analysis.arms if arm.cost and arm.measured}
    if paid:
        columns = [_figures(arm, cost) for arm, cost in paid.items()]
        names = (name for name in columns[0] if any(column[name] for column in columns))
        rows = ([name, *(column[name] or DASH for column in columns)] for name in names)
        yield "Clean packs, first answers. A reply that several packs share is counted once."
        yield table(["Figure", *map(named, paid)], rows)
    if any(row.status == "failed" for arm in paid for row in arm.measured.values()):
        yield say(
            "What a failed call cost is not in these figures; {} has it.", code("harness cost")
        )
    yield bullets([*_savings(analysis), *_in_all(analysis)])
    shares = []
    for arm in paid:
        sizes = Counter[str]()
        for row in arm.measured.values():
            sizes.update(row.part_sizes)
        for name, size in sorted(sizes.items(), key=lambda part: (-part[1], part[0])):
            shares.append([code(arm.label), code(name), words.rate(size, sizes.total())])
    yield fold("Each prompt part's share", table(["Arm", "Part", "Characters"], shares))


def _figures(arm: ArmResult, cost: Cost) -> dict[str, str]:
    longest, counted = cost.longest, cost.tokens > 0
    mended = sum(row.mended for row in arm.measured.values())
    projected = cost.projected is not None
    return {
        "Packs": f"{cost.packs:,}",
        "Calls": f"{cost.calls:,}" if arm.model or cost.calls else "",
        "Input tokens": f"{cost.input:,}" if counted else "",
        "Input reported as cached": words.rate(cost.cached, cost.input) if counted else "",
        "Output tokens": f"{cost.output:,}" if counted else "",
        "Tokens a pack": f"{cost.tokens_a_pack:,}" if counted else "",
        "Paid": words.dollars(cost.usd) + (" (local)" if cost.local else ""),
        "Cost, projected": words.dollars(cost.projected) if projected else "",
        "Cost a pack": words.price_a_pack(cost),
        "Latency a call, p50": words.seconds(cost.latency_ms(50)) if cost.calls else "",
        "Latency a call, p95": words.seconds(cost.latency_ms(95)) if cost.calls else "",
        "Longest reply, of its token ceiling": (
            words.share(longest.output, longest.max_tokens) if longest and counted else ""
        ),
        "Replies cut off": words.share(cost.cut_off, cost.calls) if counted else "",
        "Replies mended into JSON": f"{mended:,}" if mended else "",
    }


def _savings(analysis: Analysis) -> Iterator[Text]:
    """Set each cascade against the arm whose replies it shares, and any other against `whole`."""
    paid = {(arm.model, arm.name): arm for arm in analysis.arms if arm.paid and arm.model}
    for arm in paid.values():
        other = paid.get((arm.model, arm.info.shares or "whole"))
        if other is None or other is arm:
            continue
        packs = same_packs(arm.measured, other.measured)
        # A failed call has no usage, and would count as a saving.
        packs = [p for p in packs if "failed" not in (a.measured[p].status for a in (arm, other))]
        if other.cost_on(packs).tokens:
            yield _saving(arm, other, packs)


def _saving(arm: ArmResult, other: ArmResult, packs: list[str]) -> Text:
    ours, theirs = arm.cost_on(packs), other.cost_on(packs)
    name, rival, size = code(arm.label), code(other.name), plural(len(packs), "pack")
    if not arm.info.shares:
        once = words.rate(ours.tokens, theirs.tokens)
        every_time = words.rate(ours.tokens_unshared, theirs.tokens_unshared)
        template = (
            "{} uses {} of the tokens of {} on the {} that both measured, with shared questions "
            "counted once. Counted every time, it is {}."
        )
        return say(template, name, once, rival, size, every_time)
    asked = f"{sum(bool(arm.measured[pack].calls) for pack in packs):,} of {size}"
    saved = words.rate(theirs.calls - ours.calls, theirs.calls)
    template = "{} asks the model on {}, and saves {} of the calls of {}."
    said = say(template, name, asked, saved, rival)
    if not (found := compare(arm, other, replace(arm.measure, where=""))):
        return said
    loses = f" On the headline's fields it loses {plural(len(found.lost), 'pack')} to "
    lost = say(" ({})", listed(found.lost)) if found.lost else ""
    return said, loses, rival, lost, f", and gains {len(found.won):,}."


def _in_all(analysis: Analysis) -> Iterator[Text]:
    for model in analysis.models:
        rows = (row for arm in analysis.arms if arm.model == model.name for row in arm.rows)
        cost = cost_of(analysis.info, model.name, rows)
        if cost.calls:
            gave = f"{plural(cost.calls, 'reply', 'replies')} for {cost.tokens:,} tokens"
            template = "In all, with probes and repeats, {} gave {}. Cost: {}."
            yield say(template, code(model.name), gave, words.price(cost))


def readings(analysis: Analysis) -> Parts:
    rows, wrong = [], []
    for arm in analysis.arms:
        read = [row for row in arm.measured.values() if row.readings]
        if not read:
            continue
        asked = sum(len(row.readings) for row in read)
        keyed = sum(len(row.readings) for row in read if row.checks)
        misread = words.rate(sum(len(row.misread) for row in read), keyed)
        fell_back = words.rate(sum(row.fallbacks for row in read), asked)
        rows.append([code(arm.label), f"{asked:,}", misread, fell_back])
        wrong += [
            [code(arm.label), code(row.pack), code(name), value(row.readings.get(name, DASH))]
            for row in read
            for name in row.misread
        ]
    yield table(["Arm", "Readings", "Differ from the key's", "Fell back to the floor's"], rows)
    if rows:
        yield "A reading can differ only where the key records one for that question."
    yield fold("The misreadings", table(["Arm", "Pack", "Question", "Read as"], wrong))
