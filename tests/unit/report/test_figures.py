"""Over generated runs and stakes, the first screen can be checked by hand."""

import random
from collections import Counter
from dataclasses import replace

from harness.analysis.overview import analyse
from harness.analysis.sequential import buying_order
from harness.core.stakes import Stakes
from harness.records.header import ArmInfo, Sequential
from harness.report.json_result import as_dict
from harness.report.pages import first_screen, to_html
from support.first_screen import check_screen, option_rows
from support.runs import ARMS, call, row, rows, run

PACKS = 60
CHAIN = ArmInfo(name="chain", role="paid", first="strict", shares="whole")
KINDS = ("whole", "gaps", "limit", "stopped", "clusters", "slices", "sampled")


def arm_rows(rng, name, paid):
    rate = rng.choice((0.6, 0.8, 0.9, 1) if paid else (0.4, 0.6, 0.8))
    price = rng.choice((None, 0, 1e-5, 0.003, 0.003, 0.05, 0.05, 1))
    made = rows(name, {n for n in range(PACKS) if rng.random() < rate}, PACKS, range(25))
    if not paid:
        return made
    calls = [call(name + r.pack, usd=price and price * rng.uniform(0.5, 1.5)) for r in made]
    return [replace(r, model="m", calls=(one,)) for r, one in zip(made, calls, strict=True)]


def generated(seed):
    rng, kind = random.Random(seed), KINDS[seed % len(KINDS)]
    free, paid = ("strict", "keyword"), ("whole", "reader", "chain")
    arms = {name: arm_rows(rng, name, name in paid) for name in (*free, *paid)}
    kit = {"packs": PACKS, "arms": (*ARMS, CHAIN), "current": rng.choice(("", "whole", "keyword"))}
    if rng.random() < 0.75:
        wrong, volume = rng.choice((0.01, 0.3, 2, 40)), rng.choice((3, 700, 5000, 10**6))
        kit["stakes"] = Stakes(wrong=wrong, volume=volume)
    if kind == "gaps":
        for name in rng.sample([*arms], 3):
            arms[name] = rng.sample(arms[name], PACKS - rng.randint(1, 8))
    elif kind == "limit":
        name = rng.choice(paid)
        arms[name] = arms[name][:15]
    elif kind == "stopped":
        kit["sequential"] = Sequential(planned=PACKS)
        order = [pack for [pack] in buying_order({r.pack: "" for r in arms["strict"]}, 0)]
        for name in paid:
            bought = order[: rng.choice((30, 40, 50, 60))]
            arms[name] = [r for r in arms[name] if r.pack in bought]
    elif kind == "clusters":
        names = [f"c{int(40 * rng.random() ** 2)}" for _ in range(PACKS)]
        arms = {n: [replace(r, cluster=names[int(r.pack[1:])]) for r in arms[n]] for n in arms}
    elif kind == "slices":
        kit["slices"] = ("sentence",)
        for name, own in arms.items():
            wins, rest = range(25) if name in paid else (), range(25, PACKS)
            graded = rows(name, wins or rest, PACKS)
            arms[name] = [
                replace(r, checks=g.checks) if rng.random() < 0.9 else r
                for r, g in zip(own, graded, strict=True)
            ]
    elif kind == "sampled":
        drawn = range(PACKS, PACKS + rng.choice((0, 10)))
        kit |= {"packs": 100, "keyed": drawn.stop, "sampled": tuple(f"P{n:03}" for n in drawn)}
        for name, own in arms.items():
            for n in range(PACKS, 100):
                alike = row(name, n, n % 5 > 0, model=own[0].model, calls=())
                own.append(alike if n in drawn else replace(alike, checks=(), given={"total": "1"}))
    return analyse(run(*arms.values(), **kit))


def test_each_saving_is_the_difference_of_two_totals_and_the_json_agrees():
    made = Counter()
    for seed in range(70):
        analysis = generated(seed)
        made.update(check_screen(to_html(first_screen(analysis)), as_dict(analysis)))
        made["slice"] += bool(analysis.figures.slice)
    claims = {"saves", "costs", "best paid", "passed over", "lacking", "points", "switch", "slice"}
    assert {claim for claim, times in made.items() if times >= 2} == claims


def test_logs_with_different_gaps_are_all_shown_on_the_packs_that_they_share():
    logs = rows("whole", range(95), 100)[2:], rows("reader", range(90), 100)[:-3]
    analysis = analyse(run(rows("strict", range(50), 100), *logs, packs=100))
    shown = option_rows(to_html(first_screen(analysis)))
    scores = {name: cells["Score"].split()[0] for name, cells in shown.items()}
    assert scores == {"whole": "93/95", "reader": "88/95", "strict": "48/95"}
