"""The default encoder's download, against a hub on the loopback address."""

import threading
from functools import partial
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pytest

from harness.arms.encoders import files
from harness.errors import NoEncoder

CONTENT = b"0123456789" * 100


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.append(self.path)
        self.send_response(200)
        self.send_header("X-Repo-Commit", files.REVISION)
        self.send_header("ETag", sha256(self.path.encode()).hexdigest())
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.body)

    def log_message(self, *args):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.asked, server.body = [], CONTENT
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    download = partial(
        huggingface_hub.hf_hub_download,
        endpoint=f"http://127.0.0.1:{server.server_port}",
        token=False,
    )
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    # Else the client asks the real hub which programs to name in its headers.
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    monkeypatch.setattr(files, "SHA256", dict.fromkeys(files.SHA256, sha256(CONTENT).hexdigest()))
    yield server
    server.shutdown()
    server.server_close()


def refusal():
    with pytest.raises(NoEncoder) as caught:
        files.default_folder()
    assert "--encoder none" in str(caught.value)
    assert "--encoder FOLDER" in str(caught.value)
    return str(caught.value)


def test_the_pinned_revision_is_downloaded_once(hub):
    folder = files.default_folder()
    assert files.digests_in(folder) == files.SHA256
    assert {path.split("/")[4] for path in hub.asked} == {files.REVISION}
    hub.asked.clear()
    assert files.default_folder() == folder
    assert hub.asked == []


@pytest.mark.parametrize(
    ("body", "cause"), [(CONTENT[:300], "download failed"), (CONTENT[::-1], "wrong digest")]
)
def test_a_bad_download_stops_the_run_and_the_next_one_mends_it(hub, body, cause):
    hub.body = body
    assert cause in refusal()
    hub.body = CONTENT
    assert files.digests_in(files.default_folder()) == files.SHA256


def test_a_file_that_is_damaged_in_the_cache_is_not_used(hub):
    (files.default_folder() / files.WEIGHTS).write_bytes(b"other weights")
    assert "wrong digest" in refusal()


def test_no_network(hub):
    hub.shutdown()
    hub.server_close()
    assert "download failed" in refusal()
