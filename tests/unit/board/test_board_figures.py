"""At any stakes, the board, the report and the JSON give the same figures."""

import random
import re

import pytest

from harness import Stakes, evaluate
from harness.project import Project
from support.first_screen import USD, check_screen, option_rows, text_of, usd


@pytest.mark.parametrize("kit", ["use", "close", "part"])
def test_typed_stakes_give_the_figures_of_a_run_at_those_stakes(queues, visit, kit):
    board, rng, job = visit(queues), random.Random(kit), Project(queues).kit(kit)
    # A call costs a cent, so a cascade sends nothing at the first of these, and some at the others.
    for most in (0.009, 0.5, 30):
        volume, wrong = rng.randint(1, 50_000), round(rng.uniform(most / 3, most), 4)
        stakes = Stakes(volume=volume, wrong=wrong)
        result = evaluate(job, queues / "tickets.csv", stakes=stakes, current="none")
        page, report = (
            board.html(f"/kits/{kit}/?volume={volume}&wrong={wrong}"),
            result._repr_html_(),
        )
        claims = check_screen(page, result.to_dict())
        assert claims == check_screen(report, result.to_dict())
        assert claims & {"saves", "costs"}
        rows = option_rows(page)
        assert rows == option_rows(report)
        best = usd(re.search(rf"Best paid option ?({USD})", text_of(page))[1])
        assert best == min(usd(rows[name]["Total a month"]) for name in rows.keys() - {"guess"})
