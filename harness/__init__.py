"""Find out whether a language model beats free code at your job, and what the gain costs.

These are the public names. `harness.toolkit` has helpers for parsers, word
lists and generators. Every other module is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from harness.core.arms import Confident, Floor, ModelArm, PaidFunction
from harness.core.grading import Attempt, Check, Field, Measure, compare, set_field
from harness.core.guardrails import Guardrail
from harness.core.kit import Generator, Kit
from harness.core.pack import KeyedPack, Pack
from harness.core.probes import Trial, Wording
from harness.core.prompt import Part, Prompt
from harness.core.reader import Ask, Question, Reader
from harness.core.stakes import Stakes
from harness.core.whole import whole_arm
from harness.errors import HardRuleError, InputError, Unreadable

if TYPE_CHECKING:
    from harness.arms.chain import Cascade, Chain, Review
    from harness.arms.pipeline import Pipeline
    from harness.arms.recorded import Recorded
    from harness.arms.trained import Trained, auto_floors
    from harness.data.dataset import Dataset
    from harness.run.evaluate import evaluate
    from harness.run.result import Result
    from harness.serving.load import load
    from harness.serving.predictor import Prediction, Predictor

# Imported on first use, so that a kit or `harness --help` does not pay for them.
_LATE = {
    "Cascade": "harness.arms.chain",
    "Chain": "harness.arms.chain",
    "Dataset": "harness.data.dataset",
    "Pipeline": "harness.arms.pipeline",
    "Prediction": "harness.serving.predictor",
    "Predictor": "harness.serving.predictor",
    "Recorded": "harness.arms.recorded",
    "Result": "harness.run.result",
    "Review": "harness.arms.chain",
    "Trained": "harness.arms.trained",
    "auto_floors": "harness.arms.trained",
    "evaluate": "harness.run.evaluate",
    "load": "harness.serving.load",
}

__all__ = [
    "Ask",
    "Attempt",
    "Cascade",
    "Chain",
    "Check",
    "Confident",
    "Dataset",
    "Field",
    "Floor",
    "Generator",
    "Guardrail",
    "HardRuleError",
    "InputError",
    "KeyedPack",
    "Kit",
    "Measure",
    "ModelArm",
    "Pack",
    "PaidFunction",
    "Part",
    "Pipeline",
    "Prediction",
    "Predictor",
    "Prompt",
    "Question",
    "Reader",
    "Recorded",
    "Result",
    "Review",
    "Stakes",
    "Trained",
    "Trial",
    "Unreadable",
    "Wording",
    "auto_floors",
    "compare",
    "evaluate",
    "load",
    "set_field",
    "whole_arm",
]


def __getattr__(name: str) -> Any:
    if name not in _LATE:
        raise AttributeError(f"module 'harness' has no attribute {name!r}")
    return getattr(import_module(_LATE[name]), name)


def __dir__() -> list[str]:
    return __all__
