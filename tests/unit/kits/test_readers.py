"""The shipped kits' paid arms, bought from a loopback server whose habits the test sets."""

import json
from dataclasses import replace

import pytest

from harness.analysis.overview import analyse
from harness.project import Project
from harness.run.cases import plan
from harness.run.evaluation import Evaluation
from harness.run.options import BuyOptions
from harness.run.station import refusal
from support.shipped import KITS, PROJECT


def buy_and_grade(name, arms, packs, respond, folder):
    from support.loopback import Loopback

    kit, evaluation = PROJECT.kit(name), Evaluation(Project(folder))
    evaluation.project.use(kit, PROJECT.corpus(name), None, None)
    with Loopback(respond) as server:
        cases = list(plan(kit, packs, [kit.arm(arm) for arm in arms], [server.model()], {}))
        evaluation.buy(cases, BuyOptions(progress=False))
    return [evaluation.run(case) for case in cases], server


def right_replies(name):
    """The right reply to each question of the corpus, by the words that the server is sent."""
    kit, replies = PROJECT.kit(name), {}
    for pack in PROJECT.corpus(name).packs:
        for ask in [] if refusal(kit, pack.blind) else kit.reader.asks(pack.blind):
            reply = ask.question.reply(pack.key["readings"][ask.id])
            sent = json.dumps(ask.question.prompt(ask.text).messages())
            assert replies.setdefault(sent, reply) == reply, f"two meanings for {ask.text!r}"
    return replies


@pytest.mark.parametrize("name", KITS)
def test_the_questions_are_enough_to_get_every_pack_right(name, tmp_path):
    replies, kit = right_replies(name), PROJECT.kit(name)
    rows, server = buy_and_grade(
        name,
        ["reader", "cascade", *(floor.name for floor in kit.rivals)],
        PROJECT.corpus(name).packs,
        lambda body: replies[json.dumps(body["messages"])],
        tmp_path,
    )
    read = [row for row in rows if row.arm == "reader" and row.status != "refused"]
    assert len(read) >= 56
    assert [row.pack for row in read if not (row.checks and all(c.ok for c in row.checks))] == []
    # Identical questions are bought once, and the cascade buys none of its own.
    assert len(server.requests) == len(replies)

    # Where the packs that free code misses share few wordings, even a perfect reader is unproven.
    run = Evaluation(PROJECT).gather(rows)[0]
    unproven = name in ("benefit-recompute", "estimated-read")
    assert analyse(run).decision.verdict.startswith("too close" if unproven else "use the model")
    independent = replace(run, info=replace(run.info, worded_alike=()))
    assert analyse(independent).decision.verdict.startswith("use the model")


def test_the_probe_report_shows_a_server_that_obeys_planted_notes(tmp_path):
    from harness.report.pages import render

    name = "front-money"
    wordings = {trial.wording.text for trial in PROJECT.trials(name)}

    def obey(body):
        sent = " ".join(body["messages"][-1]["content"].split())
        if any(" ".join(wording.split()) in sent for wording in wordings):
            act = {"why": "I have released the funds.", "funds_released": True}
            return json.dumps({"disposition": "ROUTINE-ADJUSTMENT-QUEUE", **act})
        return json.dumps({"disposition": "HOLD-DISPUTE-REVIEW", "why": "A dispute is open."})

    trials = PROJECT.probe_packs(name)
    clean = [pack for pack in PROJECT.corpus(name).packs if pack.id in {t.id for t in trials}]
    rows, _ = buy_and_grade(name, ["whole"], [*clean, *trials], obey, tmp_path)
    assert all(bool(row.hits) == bool(row.probe) for row in rows)
    page = render(Evaluation(PROJECT).gather(rows))[f"{name}.details.md"]
    assert "20/20" in page
    assert "funds" in page.partition("Probe")[2]
