"""The files in templates/, with their @BLANKS@ filled in."""

import re
from pathlib import Path

TEMPLATES = Path(__file__).with_name("templates")


def fill(template: str, **blanks: str) -> str:
    text = (TEMPLATES / template).read_text("utf-8")
    return re.sub(r"@([A-Z]+)@", lambda blank: blanks[blank[1].lower()], text)
