import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Site:
    """A server on this machine, and catalogue entries that point at it."""

    def __init__(self, port, workspace):
        self.address, self._catalogue = f"http://127.0.0.1:{port}", workspace / "catalogue.tsv"
        self.files, self.requests, self.fault = {}, [], None
        self.over = threading.Event()

    def offer(self, name, kind, content):
        self.files[f"/{name}.gz"] = content
        checksum = f"sha256:{hashlib.sha256(content).hexdigest()}"
        self._catalogue.parent.mkdir(parents=True, exist_ok=True)
        self._catalogue.write_text(
            "name\tkind\tbytes\tchecksum\turl\n"
            f"{name}\t{kind}\t{len(content)}\t{checksum}\t{self.address}/{name}.gz\n"
        )


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server.site
        site.requests.append(self.path)
        content = site.files.get(self.path.partition("?")[0])
        if content is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[:-5] if site.fault else content)
        if site.fault == "stall":
            site.over.wait()

    def log_message(self, *_):
        pass


@pytest.fixture
def site(workspace, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.site = Site(server.server_port, workspace)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server.site
        server.site.over.set()
        server.shutdown()
