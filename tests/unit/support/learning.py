"""Small generated jobs, and a way to fit an arm on them."""

import random
from datetime import date, timedelta
from typing import Literal

from pydantic import create_model

from harness.arms.trained import auto_floors
from harness.core.kit import Kit
from harness.core.pack import KeyedPack, Pack
from harness.core.training import Training
from harness.values.plain import VALIDATED

Queue = Literal["billing", "delivery", "account"]
TOPICS = {
    "billing": ["invoice", "refund", "charged"],
    "delivery": ["parcel", "courier", "late"],
    "account": ["password", "login", "locked"],
}


def kit_for(types, **options):
    answer = create_model("Answer", **{name: (kind, ...) for name, kind in types.items()})
    return Kit(name="job", answer=answer, arms=auto_floors(), **options)


def pack(id, cells, key=None):
    cells = {"text": cells} if isinstance(cells, str) else cells
    text = cells.get("text") or "\n".join(f"{name}: {cell}" for name, cell in cells.items())
    return KeyedPack(Pack(str(id), text, {"id": str(id), **cells}), key)


def rows(make, count, seed=0):
    rng = random.Random(seed)
    return [pack(n, *make(rng)) for n in range(count)]


def fit(arm, kit, store, packs, train=(), stakes=None):
    arm = kit.arm(arm) if isinstance(arm, str) else arm
    return arm.prepare(training(kit, store, packs, train, stakes))


def training(kit, store, packs, train=(), stakes=None):
    return Training(kit=kit, root=store, store=store, packs=packs, train=train, stakes=stakes)


def run(fit, one):
    return fit.arm.run(one.blind, ())


def answers(fit, packs):
    given = fit.arm.run_batch([one.blind for one in packs], [()] * len(packs))
    return [{n: value for n, value in one.answer.items() if n != VALIDATED} for one in given]


def accuracy(arm, packs):
    return sum(a == p.key for a, p in zip(answers(arm, packs), packs, strict=True)) / len(packs)


def word(rng):
    return "".join(rng.choice("bdfgklmnprst") + rng.choice("aeiou") for _ in range(3))


def ticket(rng):
    queue = rng.choice(list(TOPICS))
    said = [rng.choice(TOPICS[queue]), *(word(rng) for _ in range(4))]
    return " ".join(rng.sample(said, 5)), {"queue": queue}


def offer(names):
    def make(rng):
        parts, price = [word(rng), word(rng), f"x-{rng.randrange(100, 999)}"], rng.randrange(9, 900)
        match = rng.random() < 0.3
        other = [parts[0], parts[1], parts[2] if match else f"x-{rng.randrange(100, 999)}"]
        right = " ".join(rng.sample(other, 3)).replace("-", "").upper()
        cells = " ".join(parts), right, str(price), rng.choice(["", str(price + 1)])
        return dict(zip(names, cells, strict=True)), {"match": match}

    return make


def receipt(spell_day, spell_amount, filler=0):
    def make(rng):
        shop, day = f"{word(rng)} {word(rng)} Ltd".title(), date(2025, 1, 1)
        day += timedelta(rng.randrange(360))
        prices = [rng.randrange(100, 90_000) / 100 for _ in range(rng.randrange(2, 5))]
        lines = [f"{word(rng)} {spell_amount(price)}" for price in prices]
        lines += [f"Total: {spell_amount(sum(prices))}", f"Cash {spell_amount(5000)}"]
        small = [" ".join(word(rng) for _ in range(8)) for _ in range(filler)]
        top = [shop.upper(), f"Tel {rng.randrange(10**6)}", f"Date {spell_day(day)} 10:15"]
        key = {"shop": shop, "day": day.isoformat(), "total": f"{sum(prices):.2f}"}
        return "\n".join([*top, *small, *lines, *small]), key

    return make
