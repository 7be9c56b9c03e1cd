"""Pausing, stopping, resuming and deleting a run. What ends something asks first."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from wvtui.app.background import Task
from wvtui.app.dialogs.questions import confirm
from wvtui.engine.runs import control
from wvtui.engine.runs.run import Request, Run

if TYPE_CHECKING:
    from wvtui.app.workbench import Workbench


def pause(app: "Workbench", run: Run) -> None:
    _do(app, lambda: control.ask(run, Request.PAUSE))


def resume(app: "Workbench", run: Run) -> None:
    _do(app, lambda: control.resume(run))


def stop(app: "Workbench", run: Run) -> None:
    question = f"Stop {run.name} at a checkpoint? It can be resumed from there."
    confirm(app, "Stop", question, lambda: _do(app, lambda: control.ask(run, Request.STOP)))


def delete(app: "Workbench", run: Run) -> None:
    def remove() -> None:
        _do(app, lambda: control.remove(run.name), lambda: app.models.forget(run.name))

    confirm(app, "Delete", f"Delete {run.name} and its vectors for good?", remove)


def _do(
    app: "Workbench", work: Callable[[], object], then: Callable[[], object] = lambda: None
) -> None:
    def done(_: object) -> None:
        app.run_list.poll(everything=True)
        then()

    Task(app).start(lambda _: work(), done)
