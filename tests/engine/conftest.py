import threading

import pytest

from tests.engine.io.web_server import Handler, Server, Site
from tests.engine.training.problems import zipf_text
from wvtui.engine.runs.run import Request, Run
from wvtui.engine.storage.home import own_folder


@pytest.fixture
def corpus(tmp_path):
    """A small text. Whatever still trains when the test ends is stopped."""
    path = tmp_path / "corpus.txt"
    path.write_text(zipf_text(20_000, words=300))
    yield path
    for folder in own_folder("any").parent.glob("*/"):
        Run(folder).request_file(Request.STOP).touch()


@pytest.fixture
def site(workspace, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Server(("127.0.0.1", 0), Handler) as server:
        server.site = Site(server.server_port, workspace)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server.site
        server.site.over.set()
        server.shutdown()
