"""One model's name at a new address."""

import re
from dataclasses import replace

import pytest

from harness.calls.cache import Reply, Usage
from harness.calls.settings import Model, load_models
from harness.calls.stored import refuse_another_servers, server_of
from harness.errors import InputError

HERE, THERE = "http://127.0.0.1:8000/v1", "https://a.example.com/v1"


def at(url):
    return Model(name="mine", model="m", base_url=url)


def bought_at(url):
    parts = {"usage": Usage(), "latency_ms": 1, "date": "", "usd": 0, "max_tokens": 1}
    server = server_of(at(url))
    return Reply(key="k", model="m", text="", finish="", server=server, bought_as="mine", **parts)


@pytest.mark.parametrize(
    ("old", "new"), [(THERE, "https://b.example.com/v1"), (HERE, THERE), (THERE, HERE)]
)
def test_a_new_address_is_refused_until_the_model_is_said_to_have_moved(old, new):
    with pytest.raises(InputError, match="server_id") as caught:
        refuse_another_servers(bought_at(old), at(new))
    [server_id] = re.findall(r'to "(.+?)"', str(caught.value))
    refuse_another_servers(bought_at(old), replace(at(new), server_id=server_id))


def test_a_new_port_on_this_machine_is_another_server_only_under_another_name():
    moved = at("http://localhost:9000/v1")
    refuse_another_servers(bought_at(HERE), moved)
    with pytest.raises(InputError, match="two servers"):
        refuse_another_servers(bought_at(HERE), replace(moved, name="other"))


def test_a_model_from_variables(tmp_path):
    def replay(reply, **variables):
        environ = {f"HARNESS_{name}": value for name, value in variables.items()}
        refuse_another_servers(reply, load_models(tmp_path, {}, environ).get("m"))

    reply = bought_at(THERE)
    replay(reply, MODEL="m")
    replay(reply, MODEL="m", BASE_URL=HERE, SERVER_ID=reply.server)
    replay(replace(reply, server="", bought_as=""), MODEL="m", BASE_URL=HERE)
    with pytest.raises(InputError, match="HARNESS_SERVER_ID"):
        replay(reply, MODEL="m", BASE_URL=HERE)


def test_a_run_neither_reuses_nor_buys_again(server, pending, run):
    run(pending(server.model(server_id="elsewhere")))
    with pytest.raises(InputError, match="elsewhere"):
        run(pending(server.model()))
    assert len(server.requests) == 1
