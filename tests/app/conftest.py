import asyncio
import gc
import inspect

import pytest

from wvtui.app.preferences import remember
from wvtui.engine.runs.run import Request, all_runs


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Pilot needs an event loop, so the tests here are coroutines."""
    if not inspect.iscoroutinefunction(test := pyfuncitem.obj):
        return None
    asyncio.run(
        test(**{name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters})
    )
    return True


@pytest.fixture(autouse=True)
def plain_surroundings(tmp_path, monkeypatch):
    (folder := tmp_path / "here").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.delenv("NO_COLOR", raising=False)


@pytest.fixture
def first_start():
    """A test that names this is welcomed."""


@pytest.fixture(autouse=True)
def later_start(request, workspace):
    if "first_start" not in request.fixturenames:
        remember(welcomed=True)


@pytest.fixture(autouse=True)
def no_run_outlives_its_test(workspace):
    yield
    for run in all_runs():
        run.request_file(Request.STOP).touch()


@pytest.fixture(autouse=True)
def quick_clock(monkeypatch):
    """The app's own pace suits a person and a slow link."""
    monkeypatch.setattr("wvtui.app.workbench._TICK_SECONDS", 0.25)
    monkeypatch.setattr("textual.screen.UPDATE_PERIOD", 0.1)  # frames that nobody sees cost most
    monkeypatch.setattr("wvtui.app.panes.train.form._TYPING_SECONDS", 0.05)


@pytest.fixture(autouse=True)
def rare_collections():
    """Textual makes many objects, and the usual pace of collecting takes a fifth of the time."""
    before = gc.get_threshold()
    gc.set_threshold(100_000, 50, 50)
    yield
    gc.set_threshold(*before)
