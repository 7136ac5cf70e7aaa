"""Find out whether a language model beats free code at your job, and what the gain costs.

These are the names that a kit's author needs. `harness.toolkit` has helpers for parsers, word
lists and generators. Every other module is private.
"""

from harness.core.arms import Confident, Floor, ModelArm, PaidFunction
from harness.core.errors import HardRuleError, InputError, Unreadable
from harness.core.grading import Attempt, Check, Field, Measure, compare, set_field
from harness.core.guardrails import Guardrail
from harness.core.kit import Generator, Kit
from harness.core.pack import KeyedPack, Pack
from harness.core.probes import Trial, Wording
from harness.core.prompt import Part, Prompt
from harness.core.reader import Ask, Question, Reader
from harness.core.whole import whole_arm

__all__ = [
    "Ask",
    "Attempt",
    "Check",
    "Confident",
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
    "Prompt",
    "Question",
    "Reader",
    "Trial",
    "Unreadable",
    "Wording",
    "compare",
    "set_field",
    "whole_arm",
]
