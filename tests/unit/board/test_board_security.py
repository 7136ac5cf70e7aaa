import re
import socket

import pytest
from werkzeug.test import Client

from harness.board.login import project_token, with_login
from harness.core.state_dir import state_dir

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
    assert "<form" not in response.text


@pytest.mark.parametrize(
    "headers", [{}, OWN | {"Sec-Fetch-Site": "cross-site"}, OWN | {"Sec-Fetch-Site": "same-site"}]
)
def test_a_form_must_come_from_the_boards_own_page(board, headers):
    response = board.client.post("/kits/bills/try", data={"text": "fee 1"}, headers=headers)
    assert response.status_code == 403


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

    with listen(board.client.application, 0, "t") as server:
        assert server.socket.getsockname()[0] == "127.0.0.1"
    with socket.create_server(("127.0.0.1", 0)) as busy, pytest.raises(InputError, match="--port"):
        listen(board.client.application, busy.getsockname()[1], "t")


@pytest.fixture
def guarded(board):
    return Client(with_login(board.client.application, "secret"))


@pytest.mark.parametrize("query", ["", "token=", "token=secre", "token=%C3%A9"])
@pytest.mark.parametrize("path", ["/", "/board.css", "/kits/bills/pack", "/kits/bills/try"])
def test_without_the_token_nothing_is_read_or_sent(guarded, path, query):
    for method in ("GET", "POST"):
        response = guarded.open(path, method=method, query_string=f"id=B1&{query}", headers=OWN)
        assert response.status_code == 403
        assert "bills" not in response.text


def test_the_token_logs_a_browser_in_and_leaves_its_address(guarded):
    sent = guarded.get(
        "/kits/bills/pack?id=B1&token=secret", headers={"Sec-Fetch-Mode": "navigate"}
    )
    assert sent.location == "/kits/bills/pack?id=B1"
    assert "HttpOnly" in sent.headers["Set-Cookie"]
    assert "It was paid in May" in guarded.get(sent.location).text


def test_a_script_gets_the_page_itself_and_no_link_holds_the_token(guarded):
    response = guarded.get("/kits/bills/packs?token=secret")
    assert response.status_code == 200
    assert "secret" not in response.text


def test_a_projects_token_outlives_a_restart_and_is_its_owners_alone(root, accepted):
    assert project_token(root) == project_token(root) != project_token(accepted)
    kept = (state_dir() / "board-tokens").iterdir()
    assert {path.stat().st_mode & 0o777 for path in kept} == {0o600}
