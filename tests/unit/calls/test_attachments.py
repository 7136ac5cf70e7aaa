"""Files in requests: their shape on each wire, their keys, and their bounds."""

import base64

import pytest

from harness.calls.config import Price
from harness.calls.pending import PendingCall
from harness.calls.settings import Limits, Model
from harness.calls.tokens import most_tokens
from harness.calls.wire_request import request_body
from harness.core.prompt import Part, Prompt
from harness.errors import InputError
from support.batches import BatchServer
from support.buying import buy
from support.loopback import status
from support.printing import PICTURE, pdf, png, printed

PDF, PNG = printed("A bill"), png()
PROVIDERS = ["openai", "anthropic"]


@pytest.fixture
def asking(tmp_path):
    def prompt(data, name="secret-label.bin"):
        (tmp_path / name).write_bytes(data)
        pack = Part("pack", "Read it.", "user", fixed=False, file=tmp_path / name)
        return Prompt(parts=(Part("rules", "Rules."), pack), max_tokens=10)

    return prompt


def block(provider, data):
    kind = "application/pdf" if data is PDF else "image/png"
    encoded = base64.b64encode(data).decode()
    if provider == "anthropic":
        source = {"type": "base64", "media_type": kind, "data": encoded}
        return {"type": "document" if data is PDF else "image", "source": source}
    url = f"data:{kind};base64,{encoded}"
    if data is PDF:
        return {"type": "file", "file": {"filename": "document.pdf", "file_data": url}}
    return {"type": "image_url", "image_url": {"url": url}}


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize("batch", [False, True])
def test_a_file_goes_ahead_of_its_text_alone_or_in_a_batch(
    provider, batch, asking, cache, monkeypatch
):
    monkeypatch.setattr("harness.calls.batches.batch_buyer.FIRST_POLL_SECONDS", 0.001)
    sent = []
    with BatchServer(lambda body: sent.append(body) or "{}", usage=lambda *_: (99, 1)) as server:
        model = server.model(provider=provider, price=Price(input=1, output=1))
        calls = [PendingCall(model, asking(PDF, "a")), PendingCall(model, asking(PNG, "b"))]
        buy(calls, cache, Limits(), progress=False, batch=batch)
    contents = [body["messages"][-1]["content"] for body in sent]
    for data in (PDF, PNG):
        assert [block(provider, data), {"type": "text", "text": "Read it."}] in contents
    assert [cache.get(model.model, call.key).batch for call in calls] == [batch] * 2


def test_a_fixed_file_is_inside_the_cached_prefix(tmp_path):
    (tmp_path / "guide.pdf").write_bytes(PDF)
    guide = Part("guide", "", "user", file=tmp_path / "guide.pdf")
    prompt = Prompt(parts=(guide, Part("pack", "A pack", "user", fixed=False)))
    [message] = request_body(Model(name="m", model="m", provider="anthropic"), prompt)["messages"]
    marked = block("anthropic", PDF) | {"cache_control": {"type": "ephemeral"}}
    assert message["content"] == [marked, {"type": "text", "text": "A pack"}]
    with pytest.raises(ValueError, match="speaker"):
        Part("guide", "", file=tmp_path / "guide.pdf")


def test_a_key_goes_by_the_files_content(asking, server):
    prompts = asking(PNG, "a"), asking(PNG, "b"), asking(png(shade=1), "c")
    first, renamed, other = (PendingCall(server.model(), prompt).key for prompt in prompts)
    assert first == renamed != other


@pytest.mark.parametrize(
    ("provider", "name", "data", "billed"),
    [
        ("anthropic", "claude", png(1400, 1400), 50 * 50),
        ("anthropic", "claude", pdf(*[PICTURE] * 20), 20 * (4784 + 3000)),
        ("openai", "gpt-6", png(4000, 3200), 125 * 100 * 1.2),
        ("openai", "gpt-4o-mini", png(2048, 768), 2833 + 8 * 5667),
    ],
    ids=["patches", "pages", "large", "tiles"],
)
def test_the_bound_covers_pages_and_pixels(provider, name, data, billed, asking):
    model = Model(name=name, model=name, provider=provider, price=Price(input=1e6, output=0))
    call = PendingCall(model, asking(data))
    assert billed <= most_tokens(call.prompt, model) == call.max_usd < 1.5 * billed


def test_a_cap_stops_a_small_file_of_many_pages(asking, server, run):
    model = server.model(price=Price(input=10, output=10))
    assert run([PendingCall(model, asking(pdf(*[PICTURE] * 50)))], max_usd=1).stopped
    assert not server.requests


def test_a_file_that_the_service_would_refuse_is_not_sent(asking, server, run):
    call = PendingCall(server.model(provider="anthropic"), asking(png(8001, 1), "wide.png"))
    assert "wide.png: too large" in run([call]).failures[call.key]
    assert not server.requests


@pytest.mark.parametrize("service", ["azure", "ollama", "llama-cpp"])
def test_a_pdf_is_not_sent_to_a_service_that_takes_none(asking, server, run, service):
    call = PendingCall(server.model(service=service), asking(PDF, "a.pdf"))
    assert f"a.pdf: {service} takes no" in run([call]).failures[call.key]
    assert not server.requests


def test_a_refusal_of_a_file_names_it(asking, server, run):
    server.script(status(400, "Unknown part type: file"))
    call = PendingCall(server.model(), asking(PDF, "a.pdf"))
    assert "a.pdf as a file" in run([call]).failures[call.key]


def test_gemini_gets_a_pdf_as_a_picture(asking, server):
    body = request_body(server.model(service="gemini"), asking(PDF))
    assert body["messages"][1]["content"][0]["image_url"]["url"].startswith("data:application/pdf")


@pytest.mark.parametrize(("name", "sent"), [("claude-haiku-4-5", 0), ("claude-haiku-5-5", 1)])
def test_anthropics_page_limit_follows_the_context(asking, server, run, name, sent):
    model = server.model(provider="anthropic", model=name)
    run([PendingCall(model, asking(pdf(*[PICTURE] * 101)))])
    assert len(server.requests) == sent


def test_a_file_that_changed_is_not_sent_under_its_old_key(asking, server, run, tmp_path):
    call = PendingCall(server.model(), asking(PNG, "a.png"))
    (tmp_path / "a.png").write_bytes(png(shade=1))
    assert "a.png: the file has changed" in run([call]).failures[call.key]
    assert not server.requests
    with pytest.raises(InputError, match="changed"):
        request_body(call.model, call.prompt)
