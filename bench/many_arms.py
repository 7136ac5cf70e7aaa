"""Print the seconds that the decision takes for 50 paid arms on 10,000 packs, rows in memory."""

import random
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/unit"))

from harness.analysis.overview import analyse
from harness.records.header import ArmInfo
from harness.records.runs import KitRun
from support.runs import call, info, row

PACKS, rng = 10_000, random.Random(0)
paid = [(f"m{model}", f"p{prompt}") for model in range(5) for prompt in range(10)]
arms = [
    ArmInfo(name="strict", role="rival"),
    *(ArmInfo(name=f"p{n}", role="paid") for n in range(10)),
]
rows = tuple(
    row(arm, n, rng.random() < 0.6, model=model, calls=(call(f"{arm}{n}"),) * bool(model))
    for model, arm in [("", "strict"), *paid]
    for n in range(PACKS)
)
start = time.perf_counter()
decision = analyse(KitRun(info(PACKS, arms=tuple(arms)), rows)).decision
assert len(decision.overall) == 50
print(time.perf_counter() - start)
