"""Read a first screen as a person would, from its HTML, and check it by hand."""

import html
import re
from decimal import Decimal

import pytest

USD = r"\$[\d,]+(?:\.\d+)?"


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", markup)).split())


def usd(cell):
    return Decimal(0 if cell.startswith("under") else re.sub(r"[$,+]", "", cell))


def option_rows(page):
    """By option, its cells by heading."""
    table = next(t for t in re.findall(r"<table.*?</table>", page, re.S) if "Likely range" in t)
    heads, *rows = (
        [text_of(cell) for cell in re.findall(r"<t[hd]\b.*?</t[hd]>", row, re.S)]
        for row in re.findall(r"<tr\b.*?</tr>", table, re.S)
    )
    return {row[0]: dict(zip(heads, row, strict=True)) for row in rows}


def check_screen(page, result):
    """Hold a page to its own table and to the JSON. Gives the kinds of claim that it made."""
    said, rows, made = text_of(page), option_rows(page), set()
    arms, decision = {arm["name"]: arm for arm in result["arms"]}, result["decision"]
    assert f"Verdict: {decision['verdict']}" in said
    counts = {n: m for n, row in rows.items() if (m := re.match(r"(\d+)/(\d+)", row["Score"]))}
    assert len({count[2] for count in counts.values()}) <= 1
    for name, count in counts.items():
        assert arms[name]["score"] == pytest.approx(int(count[1]) / int(count[2]))
    if lacking := [name for name in rows if not arms[name]["compared"]]:
        made.add("lacking")
        assert all(rows[name]["Score"] == "–" for name in lacking)
    if found := re.search(r"gets ([\d.]+%) of documents right, against ([\d.]+%) for", said):
        made.add("points")
        scores = "".join(row["Score"] for row in rows.values())
        assert all(f"({figure})" in scores for figure in found.groups())
    if found := re.search(rf"A switch to (\S+) would (?:save|cost) ({USD})", said):
        made.add("switch")
        old, new = (rows[name]["Cost per 1,000"] for name in (decision["current"], found[1]))
        assert abs(usd(old) - usd(new.replace("free", "0"))) == usd(found[2])
    totals = _totals(rows, arms)
    return made | _check_money(said, rows, totals, arms, decision) if totals else made


def _totals(rows, arms):
    totals = {}
    for name, row in rows.items():
        if (mistakes := row.get("Mistakes a month", "–")) in ("–", "unknown"):
            continue
        totals[name] = usd(row.get("Total a month", mistakes))
        calls = row.get("Calls a month", "$0").replace("unknown", "$0")
        assert usd(calls) + usd(mistakes) == totals[name]
        if (errors := arms[name]["monthly_error_usd"]) is not None:
            exact = errors + (arms[name]["monthly_call_usd"] or 0)
            assert float(totals[name]) == pytest.approx(exact, rel=0.05, abs=1e-8)
            assert abs(float(totals[name]) - exact) <= 0.5 + 1e-6
    return totals


def _check_money(said, rows, totals, arms, decision):
    made, use = set(), decision["use"]
    told = rf"(\S+?),? (saves|costs) ({USD}) a month (?:over|more than) (?:the free )?(\S+),"
    if found := re.search(told, said):
        made.add(found[2])
        saving = usd(found[3]) * (1 if found[2] == "saves" else -1)
        assert totals[found[4]] - totals[use if found[1].lower() == "it" else found[1]] == saving
        assert float(saving) == decision["monthly_saving_usd"]
    options = {n: total for n, total in totals.items() if arms[n]["role"] != "ceiling"}
    if found := re.search(r"The best paid option, (\S+),", said):
        made.add("best paid")
        assert options[found[1]] == min(t for n, t in options.items() if arms[n]["paid"])
    if any("run this" in row["Note"] for row in rows.values()):
        assert "run this" in rows[use]["Note"]
        if extra := totals[use] - min(options.values()):
            made.add("passed over")
            found = re.search(rf"(\S+) costs ({USD}) a month less than {use} here, but \w", said)
            assert usd(found[2]) == extra == totals[use] - totals[found[1]]
    return made
