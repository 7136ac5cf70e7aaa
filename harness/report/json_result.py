"""A kit's result as JSON values. An unknown figure is None."""

from typing import Any

from harness.analysis.alternatives import frontier, near_ties
from harness.analysis.arms import ArmResult
from harness.analysis.contests import Contest
from harness.analysis.overview import Analysis
from harness.analysis.scores import Score, score_rows
from harness.report import caveats
from harness.report.renderers.terminal import bare
from harness.report.sections import agreement
from harness.report.verdict import why

VERSION = 1


def as_dict(analysis: Analysis) -> dict[str, Any]:
    info, decision, found = analysis.info, analysis.decision, analysis.agreement
    foremost = [*caveats.warnings(analysis), *caveats.from_header(analysis, "note")]
    return {
        "version": VERSION,
        "kit": info.name,
        "packs": info.packs,
        "measure": "agreement" if found else analysis.headline.name,
        "arms": [_arm(analysis, arm) for arm in analysis.arms if arm.measured],
        "decision": {
            "verdict": decision.verdict,
            "use": decision.use or None,
            "why": bare(agreement.why(found) if found else why(analysis)),
            "current": decision.current.label if decision.current else info.current or None,
            "best_free": analysis.bar.label if analysis.bar else None,
            "tries": decision.tries,
            "more_packs": decision.more_packs,
            "near_ties": [arm.label for arm in near_ties(analysis)],
            "frontier": [arm.label for arm in frontier(analysis)],
            "monthly_saving_usd": _saving(analysis),
            **agreement.figures(found),
        },
        "rows_per_second": {a.name: a.rows_per_second for a in info.arms if a.rows_per_second},
        "warnings": [notice.text for notice in foremost],
        "notices": [
            {"code": n.code, "severity": n.severity, "text": n.text, "args": dict(n.args)}
            for n in caveats.notices(analysis)
        ],
    }


def _saving(analysis: Analysis) -> float | None:
    """The figure in the verdict. A loss is under nought."""
    found = analysis.decision.replacement or analysis.decision.subject
    if not (found and analysis.info.stakes) or analysis.decision.obstacle == "broken":
        return None
    return float(analysis.figures.saving(found.arm, found.against))


def _times(factor: float | None, value: float | None) -> float | None:
    return None if factor is None or value is None else round(factor * value, 9)


def _score(score: Score | None) -> dict[str, float | None]:
    low, high = score.interval if score and score.interval else (None, None)
    return {"score": score.rate if score else None, "low": low, "high": high}


def _arm(analysis: Analysis, arm: ArmResult) -> dict[str, Any]:
    info = analysis.info
    shown = analysis.figures.of(arm)
    volume, own = analysis.figures.volume if shown else None, shown or arm
    found = next((each for each in analysis.decision.overall if each.arm is arm), None)
    others = {m.name: _score(score_rows(own.measured.values(), m)) for m in info.measures[1:]}
    return {
        "name": arm.label,
        "paid": arm.paid,
        "role": arm.role,
        "model": arm.model or None,
        "packs": len(arm.measured),
        "compared": shown is not None,
        **_score(own.score),
        "measures": {analysis.headline.name: _score(own.score), **others},
        "usd_per_1000": _times(1000, own.price),
        "projected": bool(arm.cost and arm.cost.projected is not None),
        "monthly_call_usd": _times(volume, own.price),
        "monthly_error_usd": _times(volume, own.loss),
        "over_best_free": _gain(analysis, found) if found else None,
        **({"shares": own.shares} if own.shares else {}),
    }


def _gain(analysis: Analysis, found: Contest) -> dict[str, Any]:
    """Give an arm's gain on the headline, or with stakes in dollars a month after its calls."""
    stakes, price = analysis.info.stakes, found.to_beat or 0.0
    volume = stakes.volume if stakes else 1
    gain = _times(volume, found.lead)
    low, high = (
        (_times(volume, x - price) for x in found.interval) if found.interval else (None, None)
    )
    # The most that its calls could cost, and still pay.
    spared = found.lead + (found.arm.on(found.arm.shared(found.packs)).price or 0.0)
    even = _times(1000, spared) if stakes and spared > 0 else None
    return {
        "gain": gain,
        "low": low,
        "high": high,
        "better": found.better,
        "break_even_usd_per_1000": even,
    }
