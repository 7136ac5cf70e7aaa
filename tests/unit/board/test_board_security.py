import re
import socket

import pytest

OWN = {"Origin": "http://localhost"}


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.invalid"},
        {"Host": "localhost.elsewhere.invalid"},
        {"Host": "localhost:81"},
        {"Origin": "http://elsewhere.invalid"},
        {"Origin": "http://localhost:81"},
        {"Origin": "null"},
    ],
)
def test_another_host_or_origin_reads_nothing(board, headers):
    response = board.client.get("/kits/bills/try", headers=headers)
    assert response.status_code == 403
    assert board.token() not in response.text


@pytest.mark.parametrize(
    ("headers", "token"),
    [({}, None), (OWN | {"Sec-Fetch-Site": "cross-site"}, None), (OWN, ""), (OWN, "é")],
)
def test_a_form_needs_the_boards_origin_and_token(board, headers, token):
    form = {"text": "fee 1", "token": board.token() if token is None else token}
    assert board.client.post("/kits/bills/try", data=form, headers=headers).status_code == 403


def test_each_board_has_its_own_token(board, accepted, visit):
    assert board.token() != visit(accepted).token()


@pytest.mark.parametrize(
    "url",
    [
        "/harness.toml",
        "/static/board.css",
        "/kits/nothing/",
        "/kits/bills/gold.jsonl",
        "/kits/bills/pack?id=../../outside",
        "/kits/bills/try?id=../../outside",
        "/kits/bills/pack?id=B1&probe=nothing",
    ],
)
def test_only_the_corpus_and_records_are_served(root, visit, url):
    (root / "outside.txt").write_text("fee 1\nprivate\n")
    assert "private" not in visit(root).text(url, 404)


@pytest.mark.parametrize("url", ["/", "/kits/bills/", "/kits/bills/pack?id=B3", "/nothing"])
def test_no_page_runs_an_inline_script_or_names_another_host(board, url):
    response = board.client.get(url)
    policy = response.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "script-src 'self';" in policy
    assert "unsafe" not in policy
    assert not re.search(r'<script(?! src="/)|<img src=x|(href|src)="(?![/#])|"//', response.text)


@pytest.mark.parametrize("use", ['key_variable = "BILLS_KEY"', 'headers.token = "${BILLS_KEY}"'])
def test_a_key_that_a_reply_echoes_is_hidden(root, visit, monkeypatch, use):
    with (root / "harness.toml").open("a") as file:
        file.write(f"{use}\n")
    monkeypatch.setenv("BILLS_KEY", "made-up-key-123")
    for path in (root / "snapshots/replies").rglob("*.json"):
        path.write_text(path.read_text().replace("I cannot say", "made-up-key-123"))
    html = visit(root).html("/kits/bills/pack?id=B4")
    assert "made-up-key-123" not in html
    assert "[key hidden]" in html


def test_it_listens_on_loopback_and_names_a_busy_port(board):
    from harness import InputError
    from harness.board.app import listen

    with listen(board.client.application, 0) as server:
        assert server.socket.getsockname()[0] == "127.0.0.1"
    with socket.create_server(("127.0.0.1", 0)) as busy, pytest.raises(InputError, match="--port"):
        listen(board.client.application, busy.getsockname()[1])
