"""Pausing, stopping, resuming and deleting runs and sweeps. What ends something asks first."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from wvtui.app.background import Task
from wvtui.app.dialogs.questions import confirm
from wvtui.engine.runs import control
from wvtui.engine.runs.queue import enqueue
from wvtui.engine.runs.run import Request, Run
from wvtui.engine.runs.sweeps import ask_all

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
    app.action_manage("delete", run.name)


def resume_sweep(app: "Workbench", name: str) -> None:
    _do(app, lambda: enqueue(name))


def stop_sweep(app: "Workbench", name: str, runs: Sequence[Run]) -> None:
    question = f"Stop all runs of the sweep {name}? It can be resumed from there."
    confirm(app, "Stop", question, lambda: _do(app, lambda: ask_all(runs, Request.STOP)))


def delete_sweep(app: "Workbench", name: str, runs: Sequence[Run]) -> None:
    from wvtui.app.dialogs.model_actions import delete_all

    question = f"Delete all {len(runs)} runs of the sweep {name} for good?"
    delete_all(app, [run.name for run in runs], question)


def _do(app: "Workbench", work: Callable[[], object]) -> None:
    Task(app).start(lambda _: work(), lambda _: app.run_list.poll(everything=True))
