"""Where one machine keeps what belongs to no project."""

import os
import sys
from pathlib import Path


def state_dir() -> Path:
    if chosen := os.environ.get("HARNESS_STATE_DIR"):
        return Path(chosen).expanduser()
    variable = "LOCALAPPDATA" if sys.platform == "win32" else "XDG_STATE_HOME"
    return Path(os.environ.get(variable) or Path.home() / ".local" / "state") / "pytest-floors"
