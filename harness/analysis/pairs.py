from harness.analysis.comparison import Comparison, compare
from harness.analysis.scores import same_packs

__all__ = ["Comparison", "compare", "same_packs"]
