"""The real client libraries, each in a script with no `__main__` guard, its clients built first."""

import json
import os
import signal
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from support.three_wires import KEY

pytestmark = pytest.mark.slow

# Each defines `read`, which is not streamed, and `route`, which is.
LIBRARIES = {
    "openai": """
import openai
client = openai.AsyncOpenAI()
async def read(text):
    said = await client.responses.create(model=MODEL, input=text, max_output_tokens=50)
    return said.output_text
async def route(text):
    chunks = await client.chat.completions.create(
        model=MODEL, messages=user(text), max_tokens=50, stream=True)
    return "".join([chunk.choices[0].delta.content or "" async for chunk in chunks])
""",
    "anthropic": """
import anthropic
client = anthropic.AsyncAnthropic()
async def read(text):
    said = await client.messages.create(model=MODEL, messages=user(text), max_tokens=50)
    return said.content[0].text
async def route(text):
    async with client.messages.stream(model=MODEL, messages=user(text), max_tokens=50) as stream:
        return await stream.get_final_text()
""",
    "langchain_openai": """
from langchain_anthropic import ChatAnthropic
from langchain_core.output_parsers import StrOutputParser
from langchain_openai import ChatOpenAI
read = (ChatAnthropic(model=MODEL, max_tokens=50) | StrOutputParser()).ainvoke
second = ChatOpenAI(model=MODEL, max_tokens=50) | StrOutputParser()
async def route(text):
    return "".join([piece async for piece in second.astream(text)])
""",
    "litellm": """
import litellm
async def read(text):
    said = await litellm.acompletion(f"openai/{MODEL}", user(text), max_tokens=50)
    return said.choices[0].message.content
async def route(text):
    chunks = await litellm.acompletion(f"anthropic/{MODEL}", user(text), max_tokens=50, stream=True)
    return "".join([chunk.choices[0].delta.content or "" async for chunk in chunks])
""",
    "pydantic_ai": """
from pydantic_ai import Agent
first = Agent(f"anthropic:{MODEL}", model_settings={"max_tokens": 50})
second = Agent(f"openai:{MODEL}", model_settings={"max_tokens": 50})
async def read(text):
    return (await first.run(text)).output
async def route(text):
    async with second.run_stream(text) as stream:
        return await stream.get_output()
""",
}
SCRIPT = """
import json, os, sys

def check_socket(event, arguments):
    if event in ("socket.connect", "socket.bind", "socket.getaddrinfo"):
        if replaying or not ("127.0.0.1" in str(arguments) or "::1" in str(arguments)):
            print("not allowed:", event, arguments, file=sys.stderr, flush=True)
            os._exit(1)

replaying, results, sys.stdout = False, sys.stdout, sys.stderr
sys.addaudithook(check_socket)

import harness
from support import tickets

MODEL = "fake-1"
user = lambda text: [{"role": "user", "content": text}]
LIBRARY

async def triage(pack):
    return {"queue": await route("route: " + await read("read: " + pack.text))}

def run(**options):
    kit = tickets.kit(tickets.KEYWORDS, harness.Pipeline("ours", triage, version="1"))
    result = harness.evaluate(kit, tickets.tickets(9), models=MODELS, progress=False, **options)
    rows = {row.pack: row for row in result.rows if row.arm == "ours" and row.status == "answered"}
    calls = {id: sorted((c.fresh, c.cached, c.output) for c in r.calls) for id, r in rows.items()}
    usd = sum(call.usd for row in rows.values() for call in row.calls)
    score = tickets.arms_of(result)["ours"]["score"]
    found = {"calls": calls, "usd": usd, "score": score, "receipt": result.receipt}
    print(json.dumps(found), file=results, flush=True)

if sys.argv[1] == "first":
    run(run_paid=True, concurrency=3, max_usd=0.0016)
    input()
run(run_paid=True, concurrency=3)
replaying = True
run()
"""


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_two_step_pipeline_is_capped_killed_resumed_and_replayed(library, service, tmp_path):
    if not find_spec(library):
        pytest.skip(f"{library} is not installed")
    script = SCRIPT.replace("LIBRARY", LIBRARIES[library])
    Path("script.py").write_text(script.replace("MODELS", repr(service.models())))
    paths = [str(Path(__file__).parents[1]), str(Path(__file__).parents[3])]
    # LiteLLM would otherwise download its own lists.
    own = {f"LITELLM_LOCAL_{name}": "True" for name in ("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS")}
    own["PYTHONPATH"] = os.pathsep.join(paths)
    start = {"env": os.environ | own, "stdout": subprocess.PIPE, "text": True}
    service.latency = 0.1

    command = [sys.executable, "script.py"]
    with subprocess.Popen([*command, "first"], stdin=subprocess.PIPE, **start) as first:
        try:
            capped = json.loads(first.stdout.readline())
            assert "max_usd" in capped["receipt"]
            assert 0 < service.usd <= 0.0016
            assert 0 < len(capped["calls"]) < 9
            print(file=first.stdin, flush=True)
            service.wait_for(len(service.requests) + 4)
        finally:
            first.send_signal(signal.SIGKILL)
    saved = [
        json.loads(path.read_text()) for path in tmp_path.glob(".harness/replies/fake-1/*.json")
    ]
    before = len(service.requests)
    assert len(capped["calls"]) * 2 < len(saved) < 18

    service.most_at_once = 0
    done = subprocess.run([*command, "again"], check=True, **start)
    bought, replayed = map(json.loads, done.stdout.splitlines())
    assert len(service.requests) - before == 18 - len(saved)
    assert service.most_at_once > 1
    assert replayed == bought | {"receipt": ""}
    assert bought["score"] == 1
    # A call that the kill cut short was billed too, so each is counted once.
    billed = [sorted(set(service.tokens(f"ticket {n} "))) for n in range(9)]
    assert [[*map(tuple, calls)] for calls in bought["calls"].values()] == billed
    usd = sum(fresh + cached / 4 + 4 * output for pack in billed for fresh, cached, output in pack)
    assert bought["usd"] == pytest.approx(usd / 1e6)
    assert all(KEY in str(request.headers) for request in service.requests)
    assert not any(KEY.encode() in p.read_bytes() for p in tmp_path.rglob("*") if p.is_file())
