"""A kit's result as JSON values. An unknown figure is None."""

from typing import Any

from harness.analysis.arms import ArmResult
from harness.analysis.overview import Analysis
from harness.report import sentences
from harness.report.renderers.terminal import bare

VERSION = 1
_VERDICTS = {
    "buy": "use the model",
    "buy only on this slice": "use the model for part",
    "not demonstrated": "too close to call",
    "do not buy": "keep the free code",
    "not measured": "no verdict",
}


def as_dict(analysis: Analysis) -> dict[str, Any]:
    verdict = min(analysis.verdicts, key=lambda verdict: [*_VERDICTS].index(verdict.outcome))
    use = verdict.subject.arm if verdict.subject and verdict.subject.better else analysis.bar
    return {
        "version": VERSION,
        "kit": analysis.info.name,
        "packs": analysis.info.packs,
        "measure": analysis.headline.name,
        "arms": [_arm(arm) for arm in analysis.arms if arm.measured],
        "decision": {
            "verdict": _VERDICTS[verdict.outcome],
            "use": use and use.label,
            "why": bare(sentences.reason(analysis, verdict)),
        },
    }


def _arm(arm: ArmResult) -> dict[str, Any]:
    score, cost = arm.score, arm.cost
    priced = cost and cost.metered and cost.usd is not None and 1000 * cost.usd / cost.metered
    return {
        "name": arm.label,
        "paid": arm.paid,
        "score": score and score.rate,
        "low": score and score.interval.low,
        "high": score and score.interval.high,
        "usd_per_1000": 0.0 if cost is None else priced if isinstance(priced, float) else None,
        "monthly_error_usd": None,
    }
