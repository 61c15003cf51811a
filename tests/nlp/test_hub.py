"""Downloads, through the hub's real client, from a loopback server that holds made-up files."""

import os
import subprocess
import sys
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

PRELUDE = """
from deepcritical import nlp
from deepcritical.errors import ModelError
from deepcritical.settings import Settings
settings = Settings()
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.path)
        self.send_response(self.server.status)
        self.send_header("X-Repo-Commit", self.path.split("/")[-2])
        self.send_header("ETag", f'"{sha256(self.path.encode()).hexdigest()}"')
        self.send_header("Content-Length", "16")
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(b"not real weights")

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.status = [], 200
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def run(hub, tmp_path):
    def run(code):
        places = {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "0"}
        env = os.environ | places | {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
        return subprocess.run([sys.executable, "-c", PRELUDE + code], env=env, capture_output=True, text=True)

    return run


def test_models_download_once_with_their_size_and_a_damaged_one_is_named(hub, run):
    status = "print([model.cached for model in nlp.model_status(settings)])\n"
    first = run(f"{status}with nlp.progress(print): nlp.fetch_models(settings)\n{status}")
    assert first.stdout.startswith("[False, False, False]")
    assert "all-MiniLM-L6-v2 (91 MB, once)" in first.stdout
    assert first.stdout.endswith("[True, True, True]\n")
    assert "Downloading" not in first.stderr

    hub.requests.clear()
    second = run("nlp.fetch_models(settings); nlp.embedder(settings).embed(['fever'])")
    assert hub.requests == []
    assert "ModelError: The cached model sentence-transformers/all-MiniLM-L6-v2 is damaged" in second.stderr


def test_a_failed_download_names_the_fix(hub, run):
    hub.status = 403
    result = run("try: nlp.reranker(settings).score('a', ['b'])\nexcept ModelError as error: print(error)")
    assert "Could not download the model cross-encoder/ms-marco-MiniLM-L6-v2" in result.stdout
    assert "HF_ENDPOINT" in result.stdout
