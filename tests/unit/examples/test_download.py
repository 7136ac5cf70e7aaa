from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from harness import InputError

BODY = b"text,label\n" * 500
DIGEST = sha256(BODY).hexdigest()
NAME = "owner/repo/commit/a table (1).csv"


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(BODY)))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def files(example):
    return example("loaders.files")


@pytest.fixture
def site(files, monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Site) as server:
        server.asked, server.status, server.body = [], 200, BODY
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(files, "SITE", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(files, "CACHE", tmp_path)
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_file_is_downloaded_once_and_again_if_it_is_damaged(files, site):
    path = files.fetch(NAME, DIGEST)
    assert files.fetch(NAME, DIGEST).read_bytes() == BODY
    assert site.asked == ["/owner/repo/commit/a%20table%20%281%29.csv"]
    path.write_bytes(b"damaged")
    assert files.fetch(NAME, DIGEST).read_bytes() == BODY


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [(200, BODY[:99], "IncompleteRead"), (200, BODY.upper(), DIGEST), (404, BODY, "404")],
    ids=["cut", "wrong digest", "gone"],
)
def test_a_bad_download_leaves_nothing_and_can_be_tried_again(
    files, site, tmp_path, status, body, cause
):
    site.status, site.body = status, body
    with pytest.raises(InputError, match=cause):
        files.fetch(NAME, DIGEST)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []
    site.status, site.body = 200, BODY
    assert files.fetch(NAME, DIGEST).read_bytes() == BODY


def test_a_named_folder_is_checked_and_never_written(files, site, tmp_path, monkeypatch):
    monkeypatch.setenv("HARNESS_EXAMPLE_DATA", str(tmp_path / "copy"))
    with pytest.raises(InputError, match="no such file"):
        files.fetch(NAME, DIGEST)
    path = tmp_path / "copy" / NAME
    path.parent.mkdir(parents=True)
    path.write_bytes(BODY)
    assert files.fetch(NAME, DIGEST) == path
    with pytest.raises(InputError, match="not the pinned file"):
        files.fetch(NAME, "0" * 64)
    assert (site.asked, path.read_bytes()) == ([], BODY)
