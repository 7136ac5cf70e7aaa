"""What a user with no network, or with an encoder of their own choice, meets."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Literal

import pytest
from pydantic import BaseModel

from harness import Dataset, Kit, auto_floors, evaluate

HELPDESK = Path(__file__).parents[3] / "examples" / "helpdesk.csv"
COMPARE = "harness", "compare", str(HELPDESK), "--label", "queue", "--input", "text"

pytestmark = pytest.mark.slow


def offline(folder, *command):
    """Run a module on a machine that has no encoder, and no way to get one."""
    env = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(folder / "empty")}
    del env["HARNESS_ENCODER"]
    done = subprocess.run(
        [sys.executable, "-m", *command], cwd=folder, env=env, capture_output=True, text=True
    )
    return done.returncode, done.stdout + done.stderr


def test_compare_stops_and_names_both_ways_on(tmp_path):
    status, said = offline(tmp_path, *COMPARE)
    assert status == 2
    assert "--encoder none" in said
    assert "--encoder FOLDER" in said
    assert "Traceback" not in said
    assert not list(tmp_path.glob("*.html"))


def test_a_project_keeps_the_choice_and_fails_once_without_its_encoder(tmp_path):
    assert offline(tmp_path, *COMPARE, "--encoder", "none", "--out", "kept")[0] == 0
    project = tmp_path / "kept"
    [kit] = project.glob("*_kit.py")
    source = kit.read_text("utf-8")
    assert 'auto_floors(encoder="none")' in source
    kit.write_text(source.replace('encoder="none"', ""), "utf-8")
    assert offline(project, "pytest", "-q", "-k", "commonest")[0] == 0
    status, said = offline(project, "pytest", "-q")
    assert status != 0
    assert " 1 error" in said.splitlines()[-1]
    assert "--encoder none" in said


def test_other_languages_get_the_suggestion_even_where_no_fit_takes_the_encoder(
    real_encoder, tmp_path
):
    class Ticket(BaseModel):
        queue: Literal["a", "b"]

    words = {"a": "regningen er forkert igen", "b": "pakken er aldrig kommet frem"}
    rows = [f"{words[queue]} {number * 7919},{queue}" for number in range(20) for queue in words]
    (data := tmp_path / "danish.csv").write_text("\n".join(["text,queue", *rows]), "utf-8")
    kit = Kit(name="danish", answer=Ticket, arms=auto_floors())
    notices = evaluate(kit, Dataset(data, inputs=["text"])).to_dict()["notices"]
    assert "not-english" in [notice["code"] for notice in notices]
