"""The rulebook's figures and fixed names, and its prose with those figures filled in."""

from dataclasses import asdict, dataclass
from pathlib import Path


@dataclass(frozen=True)
class Standards:
    """The county's own figures. Those that a workpaper prints replace these."""

    review_threshold: int = 250
    timely_days: int = 30
    elderly_age: int = 60


DEFAULTS = Standards()

DATA_MISSING = "PERIOD-DATA-MISSING"
NO_VERSION = "RULE-VERSION-NOT-DETERMINABLE"
OVER_ISSUED = "OVER-ISSUED"
UNDER_ISSUED = "UNDER-ISSUED"
AS_ISSUED = "AS-ISSUED"
FLAGS = (DATA_MISSING, NO_VERSION)
BASIS = {
    DATA_MISSING: "period-data",
    NO_VERSION: "rule-version",
    OVER_ISSUED: "over-issuance",
    UNDER_ISSUED: "under-issuance",
    AS_ISSUED: "none",
}

RULEBOOK = Path(__file__).with_name("rulebook.md").read_text("utf-8").format(**asdict(DEFAULTS))
