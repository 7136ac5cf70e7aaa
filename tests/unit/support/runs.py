"""Made-up kit runs, for tests of the analysis and the reports."""

from harness.core.counting import Counts
from harness.core.grading import Check, Measure
from harness.records.header import ArmInfo, KitInfo, ModelInfo
from harness.records.rows import Call, Row
from harness.records.runs import KitRun

ARMS = (
    ArmInfo(name="constant", role="control", about="always the same answer"),
    ArmInfo(name="strict", role="rival"),
    ArmInfo(name="keyword", role="rival"),
    ArmInfo(name="tuned", role="ceiling"),
    ArmInfo(name="whole", role="paid"),
    ArmInfo(name="reader", role="paid"),
    ArmInfo(name="cascade", role="paid", shares="reader"),
)
PAID = {arm.name for arm in ARMS if arm.role == "paid"}
MONTHS = (Measure("months right", ("total",), unit="months"),)
F1 = (Measure("f1", ("total",), metric="f1", label="true"),)


def info(packs=40, **changes):
    declared = {
        "name": "toy",
        "packs": packs,
        "keyed": packs,
        "fields": ("total",),
        "measures": (Measure("total right", ("total",)),),
        "arms": ARMS,
        "bar": "strict",
        "models": (ModelInfo(name="m", id="m-1"),),
    }
    return KitInfo(**declared | changes)


def call(key, tokens=100, usd=0.001, **changes):
    made = Call(key, "d", "stop", tokens - 10, 0, 0, 10, 50, 200, usd, "2026-01-02")
    return made._replace(**changes)


def row(arm, number, ok=True, **changes):
    """`ok` is one result, or a list with one for each month."""
    if isinstance(ok, list):
        checks = tuple(Check("total", o, int(o), 1, str(m)) for m, o in enumerate(ok, 1))
    else:
        checks = (Check("total", ok, int(ok), 1),)
    made = {"kit": "toy", "arm": arm, "pack": f"P{number:03}", "input": "i", "checks": checks}
    if arm in PAID:
        made |= {"model": "m", "calls": (call(f"{arm}{number}"),)}
    return Row(**made | changes)


def rows(arm, right, packs=40, sentence=(), **changes):
    """One arm on packs 0 and up. It is right on the numbers in `right`."""
    return [
        row(
            arm,
            n,
            n in right,
            **{"slices": ("sentence" if n in sentence else "columns",)} | changes,
        )
        for n in range(packs)
    ]


def matches(arm, tp, fp, fn, tn, **changes):
    """One arm on a yes/no job, where the packs that are a yes come first."""
    cases = (
        [(True, True)] * tp + [(True, False)] * fn + [(False, True)] * fp + [(False, False)] * tn
    )
    made = []
    for n, (key, got) in enumerate(cases):
        right, wrong = str(key).lower(), str(got).lower()
        classes = ((right, 1, 0, 0),) if key == got else ((right, 0, 0, 1), (wrong, 0, 1, 0))
        graded = {
            "checks": (Check("total", key == got, got, key),),
            "counts": {"total": Counts(float(key == got), classes)},
        }
        made.append(row(arm, n, **graded | changes))
    return made


def run(*groups, **changes):
    every = sorted((row for group in groups for row in group), key=lambda row: row.id)
    return KitRun(info(**changes), tuple(every))


def notices_of(result):
    """The arguments of each notice in a result's JSON, by code."""
    return {notice["code"]: notice["args"] for notice in result["notices"]}
