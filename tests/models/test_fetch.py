"""Fetching against a fake hub, for the faults that the real one will not show."""

import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from models import ModelError
from models.catalogue import LJSPEECH
from models.fetch import fetch
from models.store import ModelStore

WEIGHTS = bytes(range(256)) * 12000


@pytest.fixture
def hub(monkeypatch):
    class FakeHub(BaseHTTPRequestHandler):
        def do_GET(self):
            start = int(self.headers["Range"][6:-1])
            server.starts.append(start)
            self.send_response(server.status)
            self.send_header("Content-Length", len(server.body) - start)
            self.end_headers()
            self.wfile.write(server.body[start : server.cuts.pop() if server.cuts else None])

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), FakeHub) as server:
        server.body, server.status, server.cuts, server.starts = WEIGHTS, 206, [], []
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def store(tmp_path):
    store = ModelStore(tmp_path, {})
    store.chosen["tts"] = replace(LJSPEECH, files={"voice.onnx": hashlib.sha256(WEIGHTS).hexdigest()})
    return store


def test_a_broken_download_resumes(hub, store):
    hub.cuts = [2_500_000]
    fetch(store, "tts", lambda _: None)
    assert (store.folder("tts") / "voice.onnx").read_bytes() == WEIGHTS
    assert hub.starts[1] > 2_000_000


def test_a_wrong_hash_or_a_refusal_installs_nothing(hub, store):
    hub.body = WEIGHTS[::-1]
    with pytest.raises(ModelError, match="wrong hash"):
        fetch(store, "tts", lambda _: None)
    hub.status, hub.body = 403, b""
    with pytest.raises(ModelError, match=r"Cannot download .*403"):
        fetch(store, "tts", lambda _: None)
    with pytest.raises(ModelError, match="missing; run `wardphone setup`"):
        store.folder("tts")


def test_damage_is_found_and_mended(hub, store):
    fetch(store, "tts", lambda _: None)
    (store.folder("tts") / "voice.onnx").write_bytes(WEIGHTS[::-1])
    with pytest.raises(ModelError, match=r"damaged .*run `wardphone setup`"):
        store.folder("tts")
    assert "tts" in store.wanted()
    fetch(store, "tts", lambda _: None)
    assert "tts" not in store.wanted(thorough=True)


def test_a_named_folder_is_used_and_not_fetched(tmp_path):
    store = ModelStore(tmp_path / "cache", {"llm": tmp_path, "stt": tmp_path / "nowhere"})
    assert store.folder("llm") == tmp_path
    assert "llm" not in store.wanted()
    with pytest.raises(ModelError, match=r"models\.stt names"):
        store.folder("stt")
