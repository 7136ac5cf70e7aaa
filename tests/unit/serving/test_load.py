import _thread
import signal

import pytest

import harness
from support import tickets
from support.loopback import Loopback


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    with Loopback(tickets.right_reply) as fake:
        for name, value in fake.environ(model="gpt-4o-mini").items():
            monkeypatch.setenv(name, value)
        yield fake


@pytest.mark.parametrize(("cap", "calls"), [({"max_calls": 1}, 1), ({"max_usd": 1e-09}, 0)])
def test_a_cap_is_named_as_it_was_given(server, cap, calls):
    answer = harness.load(tickets.kit(), "whole", **cap)
    [(name, value)] = cap.items()
    with pytest.raises(harness.InputError, match=f"its cap, {name} = {value}\\."):
        list(map(answer, ["a charge", "a crash"]))
    assert len(server.requests) == calls


@pytest.fixture
def _interruptible():
    """A shell's background job starts with Ctrl-C ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("_interruptible")
def test_ctrl_c_reaches_the_program_and_the_reply_is_kept(server):
    answer = harness.load(tickets.kit(), "whole", max_usd=1)

    def interrupt(body):
        _thread.interrupt_main()
        server.closing.wait(0.5)
        return tickets.right_reply(body)

    server.respond = interrupt
    with pytest.raises(KeyboardInterrupt):
        answer("a charge")
    assert (answer("a charge"), len(server.requests)) == ({"queue": "billing"}, 1)


def test_an_arm_that_can_spend_is_refused_until_it_has_a_cap(server, tmp_path):
    with pytest.raises(harness.InputError, match="max_usd"):
        harness.load(tickets.kit(), "whole")
    harness.load(tickets.kit(), "whole", run_paid=False)
    harness.load(tickets.kit(), "whole", model="ollama")
    (tmp_path / "harness.toml").write_text("version = 1\n[limits]\ndaily_usd = 1\n")
    assert harness.load(tickets.kit(), "whole")("a charge") == {"queue": "billing"}
