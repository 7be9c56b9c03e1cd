"""What the Train pane does to the whole sweep of the run under the cursor."""

from wvtui.app.background import Task
from wvtui.app.keys import key
from wvtui.app.panes.pane import Pane
from wvtui.app.panes.train import controls
from wvtui.app.run_list import Seen
from wvtui.engine.runs.run import Run
from wvtui.engine.runs.sweeps import finished_groups

SWEEP_KEYS = [
    key("o", "overlay_sweep", "overlay sweep", "Show the sweep's curves together", show=False),
    key("b", "rank_sweep", "best of sweep", "Rank the sweep's finished runs", show=False),
    key("S", "stop_sweep", "stop sweep", "Stop all runs of the sweep, after asking", show=False),
    key("R", "resume_sweep", "resume sweep", "Queue the sweep's unfinished runs", show=False),
    key("X", "delete_sweep", "delete sweep", "Delete the sweep's runs, after asking", show=False),
]
"""The footer has no room for them, so the line on the sweep offers those that apply."""


class SweepActions(Pane):
    @property
    def _seen(self) -> Seen | None:
        raise NotImplementedError

    def _sweep(self) -> tuple[str, list[Run]] | None:
        """Its name and runs. Where there is none, the user is told."""
        if (seen := self._seen) and seen.sweep:
            return seen.sweep.name, [one.run for one in self.app.run_list.siblings(seen)]
        self.app.notify("This is for a sweep's runs. To start one, press n and fill in vary.")
        return None

    def action_resume_sweep(self) -> None:
        if sweep := self._sweep():
            controls.resume_sweep(self.app, sweep[0])

    def action_stop_sweep(self) -> None:
        if sweep := self._sweep():
            controls.stop_sweep(self.app, *sweep)

    def action_delete_sweep(self) -> None:
        if sweep := self._sweep():
            controls.delete_sweep(self.app, *sweep)

    def action_rank_sweep(self) -> None:
        def rank(groups: dict[str, list[str]]) -> None:
            if groups:
                self.app.call_later(self.app.go, "evaluate", "rank", groups)
            else:
                self.app.notify("None of the sweep's runs has finished yet.")

        if sweep := self._sweep():
            Task(self).start(lambda _: finished_groups(sweep[1]), rank)
