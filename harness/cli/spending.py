"""The tables that `harness cost` prints."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from datetime import UTC, datetime
from textwrap import shorten
from typing import Any

from tabulate import tabulate

from harness.calls import prices
from harness.calls.cache import Reply, ReplyCache, Usage
from harness.calls.config import ModelSettings
from harness.calls.ledger import spend
from harness.calls.outstanding import Batch
from harness.calls.settings import Model, Models
from harness.project import Project
from harness.records import baseline
from harness.records.rows import Row
from harness.words import dollars

_REPLIED = ("answered", "unreadable", "crashed")


def sections(
    project: Project,
    batches: Sequence[Batch],
    named: Sequence[Model],
    packs: int,
    calls: int | None,
) -> Iterator[str]:
    models, cache = project.models, project.cache
    replies = {folder: list(cache.replies(folder)) for folder in cache.folders()}
    yield _cache_section(cache, replies)
    yield _ledger_section(cache, models)
    if batches:
        yield _batches_section(batches)
    default = [models.get(models.default)] if models.default else []
    yield from map(_settings_section, named or default)
    targets = named or [model for model in map(models.get, models.names) if not model.local]
    if not calls and (by_pack := _usage_by_pack(baseline.load_all(project.root))):
        yield _projection_section(by_pack, targets, packs, "pack")
    else:
        yield _projection_section(_usage_by_call(replies), targets, calls or packs, "call")


def _section(title: str, headers: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    cells = [[f"{cell:,}" if isinstance(cell, int) else cell for cell in row] for row in rows]
    return f"{title}\n{tabulate(cells, headers, disable_numparse=True) if rows else 'None yet.'}"


def _total(known: float, unpriced: int, calls: int) -> str:
    if unpriced and unpriced == calls:
        return "unknown"
    return dollars(known) + (f" and {unpriced:,} at an unknown price" if unpriced else "")


def _sum(costs: list[float | None]) -> str:
    return _total(sum(filter(None, costs)), costs.count(None), len(costs))


def _cache_section(cache: ReplyCache, replies: Mapping[str, list[Reply]]) -> str:
    rows = []
    for folder, admitted in replies.items():
        aside = list(cache.set_aside_replies(folder))
        if not (paid_for := admitted + aside):
            continue
        usage = sum((reply.usage for reply in paid_for), Usage())
        tokens = [usage.fresh, usage.cached, usage.cache_write, usage.output]
        total = _sum([reply.usd for reply in paid_for])
        counts = tokens if usage.input else ["unknown"] * len(tokens)
        rows.append([paid_for[0].model, len(admitted), len(aside), *counts, total])
    headers = ["model", "replies", "set aside", "fresh", "cached", "cache write", "output", "paid"]
    return _section("Replies in the cache, wherever they were bought", headers, rows)


def _ledger_section(cache: ReplyCache, models: Models) -> str:
    rows = [
        [s.model, s.calls, _total(s.usd, s.unpriced_calls, s.calls), dollars(s.assumed_usd)]
        for s in spend(cache.root)
    ]
    headers = ["model", "calls", "spend", "of which upper bounds"]
    today = spend(since=datetime.now(UTC).date().isoformat())
    calls = sum(s.calls for s in today)
    total = _total(sum(s.usd for s in today), sum(s.unpriced_calls for s in today), calls)
    caps = [f"{name} = {cap:g}" for name, cap in vars(models.limits).items() if cap is not None]
    return (
        _section("Spend by this project on this machine, failed calls included", headers, rows)
        + f"\nToday (UTC), all projects on this machine: calls {calls:,}, spend {total}."
        + f"\nCaps in harness.toml: {', '.join(caps) or 'none'}."
    )


def _batches_section(batches: Sequence[Batch]) -> str:
    rows = []
    for batch in batches:
        most = _sum([usd for _, usd in batch.requests.values()])
        sent = f"{batch.created:%Y-%m-%d %H:%M}"
        rows.append([batch.id or "not known yet", batch.model, sent, len(batch.requests), most])
    headers = ["batch", "model", "sent (UTC)", "requests", "at most"]
    return _section("Batches that the next buying run collects", headers, rows)


def _settings_section(model: Model) -> str:
    rows = [
        [name, _shown(getattr(model, name)), model.sources.get(name, "default")]
        for name in (field.name for field in fields(ModelSettings))
        if name != "price"
    ]
    rows.append(["key", "set" if model.api_key else "not set", model.sources.get("api_key", "")])
    rows.append(["price", _shown(model.price) if model.price else "", prices.price_source(model)])
    return _section(f"Settings of {model.name}", ["setting", "value", "from"], rows)


def _shown(value: object) -> str:
    if isinstance(value, Mapping):
        value = ", ".join(value)  # Names only: a server may want a secret among these.
    text = "-" if value in (None, "") else str(value)
    return shorten(text, 80, placeholder="...") if " " in text else text


# For each source of tokens: the calls behind it, and the packs or calls that they served.
Measured = dict[str, tuple[list[Usage], int]]


def _usage_by_pack(rows: Iterable[Row]) -> Measured:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        # A pack that needed no call counts. One whose call failed was not measured.
        if not row.probe and not row.repeat and row.status in _REPLIED:
            model = f" ({row.model})" if row.model else ""
            groups.setdefault(f"{row.kit} {row.arm}{model}", []).append(row)
    measured: Measured = {}
    for name, group in sorted(groups.items()):
        if calls := {call.key: call for row in group for call in row.calls if call.max_tokens}:
            usages = [Usage(c.fresh, c.cached, c.cache_write, c.output) for c in calls.values()]
            measured[name] = usages, len(group)
    return measured


def _usage_by_call(replies: Mapping[str, list[Reply]]) -> Measured:
    measured: Measured = {}
    for group in replies.values():
        if usages := [reply.usage for reply in group if reply.usage.input]:
            measured[group[0].model] = usages, len(usages)
    return measured


def _projection_section(
    measured: Measured, targets: Sequence[Model], volume: int, unit: str
) -> str:
    rows = []
    for name, (usages, count) in measured.items():
        row: list[object] = [name, count, round(sum(usage.input for usage in usages) / count)]
        row.append(round(sum(usage.output for usage in usages) / count))
        for target in targets:
            costs = [prices.project(usage, target) for usage in usages]
            total = sum(filter(None, costs)) * volume / count
            row.append(dollars(None if None in costs else total))
        rows.append(row)
    headers = ["measured on", f"{unit}s", f"input a {unit}", f"output a {unit}"]
    headers += [f"{target.name}\n{target.model}" for target in targets]
    table = _section(f"Projections for {volume:,} {unit}s", headers, rows)
    caveat = (
        "\nThese are projections, not spend: the measured tokens at each model's full price. "
        "Another model counts, caches and answers differently."
    )
    return table + (caveat if rows else "")
