import _thread

import pytest

import harness
from support import tickets
from support.loopback import Loopback


@pytest.fixture
def server(monkeypatch):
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


def test_ctrl_c_reaches_the_program_and_the_reply_is_kept(server):
    answer = harness.load(tickets.kit(), "whole")

    def interrupt(body):
        _thread.interrupt_main()
        server.closing.wait(0.5)
        return tickets.right_reply(body)

    server.respond = interrupt
    with pytest.raises(KeyboardInterrupt):
        answer("a charge")
    assert (answer("a charge"), len(server.requests)) == ({"queue": "billing"}, 1)
