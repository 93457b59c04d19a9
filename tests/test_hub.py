"""`hf://` models, from a stand-in for the Hub on loopback."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest
from support import ZOO, environment, process

COMMIT = "a" * 40


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.append(self.path)
        _, owner, repo, _, revision, name = unquote(self.path).split("/", 5)
        files = self.server.repos.get(f"{owner}/{repo}")
        error = (
            "RepoNotFound" if files is None
            else "RevisionNotFound" if revision not in ("main", "v1", COMMIT)
            else "EntryNotFound" if name not in files
            else None
        )  # fmt: skip
        content = b"" if error else files[name]
        self.send_response(404 if error else 200)
        self.send_header(
            "X-Error-Code" if error else "ETag", error or hashlib.sha1(content).hexdigest()
        )
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *args):
        pass


@pytest.fixture
def hub(toy_model, tmp_path):
    files = {path.name: path.read_bytes() for path in toy_model.iterdir()}
    escaping = json.loads(files["config.json"]) | {"files": ["../../secret.json"]}
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.asked = []
    server.repos = {
        "me/toy": files | {"payload.py": b"raise SystemExit"},
        "me/empty": {},
        "me/bert": {"config.json": b'{"model_type": "bert"}'},
        "me/partial": {"config.json": files["config.json"]},
        "me/escaping": files | {"config.json": json.dumps(escaping).encode()},
    }
    threading.Thread(target=server.serve_forever, daemon=True).start()
    env = {name: value for name, value in environment().items() if not name.startswith("HF_")}
    env |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path)}
    env |= {"HF_HUB_DISABLE_TELEMETRY": "1"}
    server.run = lambda address: process(*ZOO, "run", address, "aaaa", env=env)
    yield server
    server.shutdown()
    server.server_close()


def test_a_model_is_fetched_once_and_then_works_offline(hub):
    assert hub.run("hf://me/toy").stdout == hub.run("hf://me/toy@v1").stdout == "a\n"
    assert sum("model.safetensors" in path for path in hub.asked) <= 2  # a HEAD and a GET
    assert not any("payload" in path for path in hub.asked)
    hub.shutdown()
    hub.server_close()
    assert hub.run("hf://me/toy").stdout == "a\n"


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("hf://toy", "not of the form"),
        ("hf://me/absent", "Found no me/absent"),
        ("hf://me/toy@v9", "no revision 'v9'"),
        ("hf://me/empty", "holds no zoo model"),
        ("hf://me/bert", "hf://me/bert is not a zoo model"),
        ("hf://me/partial", "lacks model.safetensors"),
        ("hf://me/escaping", "no file within the folder"),
    ],
)
def test_what_is_no_model_gets_one_clear_message(hub, address, message):
    result = hub.run(address)
    assert result.returncode == 1
    assert message in result.stderr and "Traceback" not in result.stderr
