"""A fitted arm is asked once for all the selected packs, by every caller."""

import pytest

from harness import evaluate

ARM = """
from pathlib import Path

from harness.core.arms import Arm


class Batched(Arm):
    name, needs_fit = "batched", True

    def run(self, pack, replies):
        if pack.id == "R2":
            raise ValueError("not this one")
        return {"damaged": False, "large": False}

    def run_batch(self, packs, replies):
        with Path("batches.txt").open("a") as log:
            print(*(pack.id for pack in packs), file=log)
        return super().run_batch(packs, replies)


harness_arms = {"refunds": [Batched()]}
"""
OVERRIDE = """
import pytest


@pytest.fixture
def refunds_batched(refunds_batched):
    return lambda pack: {**refunds_batched(pack), "large": True}
"""


@pytest.fixture
def batches(project):
    project.write("conftest.py", f'pytest_plugins = ["harness.plugin"]\n{ARM}')
    log = project.root / "batches.txt"
    return lambda: log.read_text().splitlines() if log.exists() else []


def test_the_plugin_asks_once_and_a_crash_costs_one_pack(project, batches):
    project.run("-m floors --arm batched --limit 3")
    assert batches() == ["R1 R2 R3"]
    assert [row["status"] for row in project.rows()] == ["answered", "crashed", "answered"]


def test_one_selected_case_answers_one_pack(project, batches):
    project.run("-m floors -k R3-batched")
    assert batches() == ["R3"]


def test_an_overridden_fixture_is_called_pack_by_pack(project, batches):
    project.write("conftest.py", f'pytest_plugins = ["harness.plugin"]\n{ARM}{OVERRIDE}')
    project.run("-m floors -k R3-batched")
    assert (batches(), project.row("R3", "batched")["answer"]["large"]) == ([], True)


def test_evaluate_asks_once_too(project, batches):
    rows = evaluate("refunds", arms="batched", limit=3).rows
    assert batches() == ["R1 R2 R3 R1 R2"]  # The last two are probes.
    assert [row.status for row in rows if not row.probe] == ["answered", "crashed", "answered"]
