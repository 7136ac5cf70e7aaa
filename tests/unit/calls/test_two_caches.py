"""A project has two caches, its own and its user's. What one has paid for serves the other."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from harness.cli.cost import cost
from harness.data.corpus import load_corpus
from harness.project import Project
from harness.run.evaluation import Evaluation
from harness.run.options import BuyOptions
from harness.run.selection import Selection
from support import tickets
from support.batches import BatchServer
from support.loopback import status

both_ways = pytest.mark.parametrize("own", [True, False])


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setattr("harness.calls.batches.batch_buyer.FIRST_POLL_SECONDS", 0.001)
    monkeypatch.chdir(tmp_path)
    with BatchServer(tickets.right_reply) as fake:
        yield fake


class Side:
    def __init__(self, root, server, *, own=False, packs=3):
        root.mkdir(exist_ok=True)
        table = f'model = "fake-1"\nbase_url = "{server.url}"\nprice = {{input = 1, output = 2}}'
        (root / "harness.toml").write_text(f"version = 1\n[models.fake]\n{table}")
        self.project, kit = Project(root), tickets.kit()
        self.project.use(kit, load_corpus(kit, tickets.tickets(packs)), None, None)
        self.evaluation = Evaluation(self.project, own=own)
        planned = self.evaluation.plan("tickets", Selection(models=("fake",)))
        self.cases = [case for case in planned if case.paid]

    def buy(self, **options):
        return self.evaluation.buy(self.cases, BuyOptions(progress=False, **options))

    def leave_a_batch(self, server):
        server.before = lambda step: step == "poll" and status(401)
        assert self.buy(batch_api=True).in_batches == len(self.cases)
        server.before = lambda step: None

    def statuses(self):
        return [self.evaluation.run(case).status for case in self.cases]


@both_ways
def test_a_batch_that_the_other_side_sent_is_collected(server, tmp_path, own):
    sender = Side(tmp_path, server, own=own, packs=5)
    sender.leave_a_batch(server)
    side = Side(tmp_path, server, own=not own)
    assert "3 in batches" in side.evaluation.estimate(side.cases, BuyOptions())
    assert side.buy().remaining == 0
    assert (side.statuses(), sender.statuses()) == (["answered"] * 3, ["answered"] * 5)
    assert (server.requests, len(server.batches)) == ([], 1)
    # Replies about a user's own packs stay out of git.
    assert len(list(side.project.cache.files())) == (3 if own else 5)


def test_the_cost_command_knows_of_a_users_own_spend_and_batches(server, tmp_path):
    server.polls = 99
    Side(tmp_path, server, own=True).leave_a_batch(server)
    said = CliRunner().invoke(cost, ["--model", "fake"]).output
    assert "batch_0" in said
    assert ["fake-1", "3"] in [line.split()[:2] for line in said.splitlines()]
    CliRunner().invoke(cost, ["--cancel-batches"])
    assert server.batches["batch_0"].cancelled


@both_ways
def test_what_the_other_side_set_aside_is_bought_again_only_on_request(server, tmp_path, own):
    server.script("no-usage")
    Side(tmp_path, server, own=own).buy(concurrency=1)
    side = Side(tmp_path, server, own=not own)
    assert "1 set aside" in side.evaluation.estimate(side.cases, BuyOptions())
    assert (side.buy().calls, side.statuses()) == (0, ["failed", "answered", "answered"])
    assert (side.buy(retry_set_aside=True).calls, side.statuses()) == (1, ["answered"] * 3)


def test_the_two_sides_at_once_buy_each_reply_once(server, tmp_path):
    server.latency, ready = 0.1, threading.Barrier(2, timeout=30)
    sides = [Side(tmp_path, server, own=own) for own in (True, False)]
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda side: (ready.wait(), side.buy()), sides))
    assert len(server.requests) == 3
    assert [side.statuses() for side in sides] == [["answered"] * 3] * 2


def test_a_new_project_gets_what_was_set_aside_and_what_is_in_a_batch(server, tmp_path):
    server.script("no-usage")
    Side(tmp_path, server, own=True, packs=1).buy()
    old = Side(tmp_path, server, own=True)
    server.before = lambda step: step == "poll" and status(401)
    assert old.buy(batch_api=True).in_batches == 2
    server.before = lambda step: None
    new = Side(tmp_path / "new", server)
    old.evaluation.copy_to(new.project, old.cases)
    new.buy()
    assert (new.statuses(), len(server.requests)) == (["failed", "answered", "answered"], 1)
