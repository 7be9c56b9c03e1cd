"""The Train tab: the runs and sets, and all that is known of the one under the cursor."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content

from wvtui.app.background import Task
from wvtui.app.dialogs import model_actions
from wvtui.app.dialogs.dialog import Prompt, ask, confirm
from wvtui.app.keys import key
from wvtui.app.panes.pane import Pane
from wvtui.app.panes.train.again import Again, again
from wvtui.app.panes.train.curves import MOST_OF_A_SET, Curves, Logs, Overlay
from wvtui.app.panes.train.machine import Machine
from wvtui.app.panes.train.runs import Runs, progress_lines, settings_lines
from wvtui.app.panes.train.sets import Groups, drawn_runs, set_lines
from wvtui.app.panes.train.watching import Watching
from wvtui.app.run_list import Listed, Seen, SeenSet
from wvtui.app.text import advice
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.engine.runs import control
from wvtui.engine.runs.events import Log, latest_events
from wvtui.engine.runs.host import logout_warning
from wvtui.engine.runs.queue import enqueue
from wvtui.engine.runs.run import Request
from wvtui.engine.runs.sets import ask_all
from wvtui.engine.runs.status import State
from wvtui.engine.storage.records import Record
from wvtui.engine.vectors.model import Model

_READINGS = 120
_READING = ("text_field", "id_field", "encoding", "reader", "metadata")
"""What it takes to read a corpus's files at all."""
_RESUMABLE = {State.PAUSED, State.STOPPED, State.INTERRUPTED, State.FAILED}
_RUNNING = {State.QUEUED, State.PREPARING, State.TRAINING}
_ALLOWED = {"pause": _RUNNING, "stop": _RUNNING | {State.PAUSED}, "resume": _RESUMABLE}


class TrainPane(Pane):
    ENTER = "Open the run's model or its latest snapshot, or the set, in Search"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("n", "new", "new", "Train a new model, a model for each group, replicates or a sweep"),
        key(
            "c", "clone", "clone", "Train again: copy the settings of this run or set into the form"
        ),
        key("p", "pause", "pause", "Pause the run or the set; it keeps its memory"),
        key("r", "resume", "resume", "Continue a paused, stopped or interrupted run or set"),
        key("s", "stop", "stop", "End the run or the set at a checkpoint, after asking"),
        key("space", "overlay", "overlay", "Keep the run's curves in view, to compare others"),
        key("w", "words", "watch words", "Choose the words whose neighbours are shown", show=False),
        key("l", "log_axis", "log axis", "Draw the loss on a log axis, or not", show=False),
        key(
            "z", "zoom", "zoom loss", "Show the whole loss curve, or cut off its start", show=False
        ),
        key("a", "smooth", "smooth", "Average the curves: a little, a lot, not at all", show=False),
        key("x,delete", "delete", "delete", "Delete the run or the set, after asking", show=False),
        # The footer has no room for these, so the lines on the run or set offer those that apply.
        key("t", "open('studies')", "study", "Open the model or the set in Studies", show=False),
        key("v", "open('evaluate')", "evaluate", "Score the model on benchmarks", show=False),
        key("g", "open('compare')", "compare groups", "Open the set in Compare", show=False),
        key("i", "about", "about", "Show how it was made, and its warnings", show=False),
        key("u", "unfold", "unfold set", "List the set's runs, or hide them; → ← too", show=False),
        key("o", "overlay_set", "overlay set", "Keep the set's curves in view", show=False),
        key("b", "rank_set", "best of sweep", "Rank the sweep's finished runs", show=False),
        key("S", "stop_set", "stop set", "Stop all runs of this run's set", show=False),
        key("R", "resume_set", "resume set", "Resume all runs of this run's set", show=False),
        key("X", "delete_set", "delete set", "Delete all runs of this run's set", show=False),
    ]

    def compose(self) -> ComposeResult:
        self._runs, self._curves, self._machine = Runs(self._move_to), Curves(), Machine()
        self._progress, self._settings = Readout(id="progress"), Readout()
        self._watching, self._groups, self._reading = Watching(), Groups(), Task(self)
        self._overlay = Overlay()
        self._wanted: str | None = None
        self._standing: object = None
        self._shown: tuple[Seen | None, list[Seen], Overlay, str | None] | None = None
        self._logs: list[Logs] = []
        self._panel = VerticalScroll(self._settings, id="settings", classes="panel")
        yield Horizontal(Vertical(self._runs, self._panel, id="side"), self._curves, id="above")
        yield self._progress
        yield Horizontal(self._machine, self._watching, self._groups, id="below")

    @property
    def _chosen(self) -> Listed | None:
        return self.app.run_list.get(self._runs.subject)

    def on_mount(self) -> None:
        self.app.run_list.polled.subscribe(self, lambda _: self._update())

    def enter(self) -> None:
        super().enter()
        self._update()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if not (chosen := self._chosen):
            return action not in (*_ALLOWED, "overlay", "delete", "about", "clone", "open")
        if action == "words":
            return not _has_groups(chosen)
        if action == "pause" and isinstance(chosen, Seen) and chosen.status.is_waiting:
            return False
        return action not in _ALLOWED or (chosen.is_own and chosen.state in _ALLOWED[action])

    def on_resize(self) -> None:
        self._update()

    def on_data_table_row_highlighted(self) -> None:
        self._update()

    async def on_data_table_row_selected(self) -> None:
        await self.action_open("search")

    async def action_open(self, tab: str) -> None:
        chosen = self._chosen
        if isinstance(chosen, SeenSet) and not chosen.counts[State.FINISHED]:
            self.app.notify(f"{_NONE_FINISHED} u lists them, and enter opens one's snapshot.")
        elif chosen:
            self.app.models.open(chosen.name)
            await self.app.go(tab)

    def action_select(self, name: str) -> None:
        self.app.run_list.poll(everything=True)
        self._move_to(name)

    def _move_to(self, name: str) -> None:
        self._wanted = name
        self._update()

    def _again(self) -> Again | None:
        chosen = self._chosen
        return again(chosen, self.app.run_list.set_of(chosen)) if chosen else None

    def action_command(self) -> None:
        """It reads the recipes of a whole set, so it is made only when it is asked for."""
        if self._runs.result and (like := self._again()):
            self._runs.result = replace(self._runs.result, command=like.command)
        super().action_command()

    def action_new(self) -> None:
        """Only a corpus is offered: the Corpus tab's, the chosen run's, or that of last time."""
        from wvtui.app.open_corpus import last_corpus
        from wvtui.app.panes.train.form import NewRun

        if read := self.app.corpus:
            form = NewRun(read.paths, read.options.values(), read)
        elif (like := self._again()) and not like.recipe.piped:
            form = NewRun(like.paths, {name: like.values.get(name) for name in _READING}, None)
        elif last := last_corpus():
            form = NewRun(last[0], last[1].values(), None)
        else:
            form = NewRun([], {}, None)
        ask(self.app, form, self._started)

    def action_clone(self) -> None:
        from wvtui.app.panes.train.form import NewRun

        if not (like := self._again()):
            self.app.notify("There is no run whose settings could be copied. n starts a new one.")
            return
        # The form starts afresh, which needs the usual rate.
        values = like.values | ({"lr": None, "epochs": None} if like.recipe.base else {})
        heading = f"New run with the settings of {like.name}"
        form = NewRun(
            like.paths, values, self.app.corpus, heading, like.run, like.design, like.vary
        )
        ask(self.app, form, self._started)

    def action_fine_tune(self, base: Model) -> None:
        from wvtui.app.panes.train.form import FineTuning

        ask(self.app, FineTuning(base, self.app.corpus), self._started)

    def _started(self, name: str) -> None:
        self.action_select(name)
        Task(self).start(
            lambda _: logout_warning(),
            lambda text: self.app.notify(text, severity="warning") if text else None,
        )

    def action_pause(self) -> None:
        if chosen := self._chosen:
            self._ask(chosen, Request.PAUSE)

    def action_resume(self) -> None:
        if isinstance(chosen := self._chosen, Seen):
            self._control(control.resume, chosen.run)
        elif chosen:
            self.action_resume_set()

    def action_stop(self) -> None:
        if chosen := self._chosen:
            self._stop(chosen)

    def action_delete(self) -> None:
        if chosen := self._chosen:
            model_actions.delete(self.app, chosen.name)

    def action_about(self) -> None:
        if chosen := self._chosen:
            model_actions.about(self.app, chosen.name)

    def action_unfold(self) -> None:
        if self._set():
            self._runs.action_fold()

    def action_resume_set(self) -> None:
        if whole := self._set():
            self._control(enqueue, whole.name)

    def action_stop_set(self) -> None:
        if whole := self._set():
            self._stop(whole)

    def action_delete_set(self) -> None:
        if whole := self._set():
            model_actions.delete(self.app, whole.name)

    async def action_rank_set(self) -> None:
        if (whole := self._set()) and whole.counts[State.FINISHED]:
            await self.app.go("evaluate", "rank", [whole.name])
        elif whole:
            self.app.notify(_NONE_FINISHED)

    def _set(self) -> SeenSet | None:
        """Where there is none, the user is told."""
        if not (whole := self.app.run_list.set_of(self._chosen)):
            self.app.notify("This is for a set. To start one, press n and fill in by or repeats.")
        return whole

    def _stop(self, one: Listed) -> None:
        what = f"all runs of {one.name}" if isinstance(one, SeenSet) else one.name
        question = f"Stop {what} at a checkpoint? It can be resumed from there."
        confirm(self.app, "Stop", question, partial(self._ask, one, Request.STOP))

    def _ask(self, one: Listed, request: Request) -> None:
        if isinstance(one, SeenSet):
            self._control(ask_all, one.runs, request)
        else:
            self._control(control.ask, one.run, request)

    def _control(self, work: Callable[..., object], *arguments: object) -> None:
        poll = self.app.run_list.poll
        Task(self.app).start(lambda _: work(*arguments), lambda _: poll(everything=True))

    def action_overlay(self) -> None:
        if isinstance(chosen := self._chosen, Seen):
            self._draw(self._overlay.toggled([chosen.name]))
        elif chosen:
            self.action_overlay_set()

    def action_overlay_set(self) -> None:
        if whole := self._set():
            names = [seen.name for seen in whole.members]
            self._draw(self._overlay.toggled(names[:MOST_OF_A_SET]))
            if len(names) > MOST_OF_A_SET and names[0] in self._overlay.names:
                self.app.notify(f"These are the first {MOST_OF_A_SET}. Space adds or drops one.")

    def action_log_axis(self) -> None:
        self._draw(replace(self._overlay, log_axis=not self._overlay.log_axis))

    def action_zoom(self) -> None:
        self._draw(replace(self._overlay, whole_loss=not self._overlay.whole_loss))

    def action_smooth(self) -> None:
        self._draw(self._overlay.smoother())

    def _draw(self, overlay: Overlay) -> None:
        self._overlay = overlay
        self._update()

    def action_words(self) -> None:
        def watch(text: str) -> None:
            self._watching.words = text.split()

        now = " ".join(self._watching.words or self._watching.shown_words)
        ask(self.app, Prompt("Watch", "Words, with blanks between them:", now), watch)

    def _update(self) -> None:
        """Only what is in view is read and drawn."""
        if self.app.pane is not self or not self.screen.is_active:
            return
        run_list = self.app.run_list
        self._overlay = self._overlay.among(run_list.runs)
        self._runs.show(run_list, self._overlay.names, self._wanted)
        self._wanted = None if self._wanted == self._runs.subject else self._wanted
        self.set_class(not self._runs.unfolded.isdisjoint(run_list.listed), "-unfolded")
        chosen = self._chosen
        if (standing := _standing(chosen)) != self._standing:
            self._standing = standing
            self.refresh_bindings()
        self._describe(chosen)
        drawn, of_set = [run_list.runs[name] for name in self._overlay.names], None
        if not isinstance(chosen, SeenSet):
            drawn += [chosen] if chosen and chosen not in drawn else []
        elif not drawn:
            drawn, of_set = drawn_runs(chosen), chosen.name
        seen = _run_of(chosen)
        if (shown := (seen, drawn, self._overlay, of_set)) != self._shown or (
            seen and seen.is_working
        ):
            self._shown = shown
            self._read(*shown)

    def _describe(self, chosen: Listed | None) -> None:
        width, seen = max(self.size.width - 2, 0), _run_of(chosen)
        if isinstance(chosen, SeenSet):
            is_unfolded, is_tall = (
                chosen.name in self._runs.unfolded,
                self.screen.has_class("-tall"),
            )
            text = set_lines(chosen, width, is_unfolded=is_unfolded, has_room=is_tall)
        elif chosen:
            text = progress_lines(chosen, self.app.run_list.set_of(chosen), width)
        else:
            text = advice(_WELCOME)
        self._progress.show(text)
        self._settings.show(settings_lines(seen.recipe) if seen and seen.recipe else Content())
        of_run = seen.name.removeprefix(f"{chosen.name}-") if seen and chosen else ""
        entitle(self._panel, "Settings", "" if seen is chosen else f"of {of_run}")
        self.set_class(_has_groups(chosen), "-groups")
        if isinstance(chosen, SeenSet) and _has_groups(chosen):
            self._groups.follow(chosen, is_legend=not self._overlay.names)
        else:
            # A set's first run has vectors the soonest, and the lists then hold still.
            seen = chosen.members[0] if isinstance(chosen, SeenSet) else seen
            created = seen.recipe.created if seen and seen.recipe else 0
            self._watching.follow(seen.run if seen else None, created)

    def _read(
        self, seen: Seen | None, drawn: list[Seen], overlay: Overlay, of_set: str | None
    ) -> None:
        unchanged = {
            logs.seen.name: logs
            for logs in self._logs
            if logs.seen in drawn and not logs.seen.is_working
        }

        def read(_: object) -> tuple[list[Logs], list[Record]]:
            usage = latest_events(seen.run.folder, Log.USAGE, _READINGS) if seen else []
            return [unchanged.get(one.name) or Logs.read(one) for one in drawn], usage

        def show(found: tuple[list[Logs], list[Record]]) -> None:
            self._logs, usage = found
            self._curves.show(self._logs, overlay, of_set)
            self._machine.show(usage, is_live=bool(seen and seen.state.is_alive))

        self._reading.start(read, show, lambda _: None)  # the list tells of a run that is gone


_WELCOME = (
    "`n` trains a model on your own text or table, or a model for each group in it.\n"
    "Runs that were started in a shell appear here too."
)
_NONE_FINISHED = "None of the set's runs has finished yet."


def _run_of(chosen: Listed | None) -> Seen | None:
    return chosen.current if isinstance(chosen, SeenSet) else chosen


def _has_groups(chosen: Listed | None) -> bool:
    return isinstance(chosen, SeenSet) and len(chosen.groups) > 1


def _standing(one: Listed | None) -> object:
    """What decides on the keys that apply."""
    is_waiting = isinstance(one, Seen) and one.status.is_waiting
    return one and (one.state, is_waiting, one.is_own, _has_groups(one))
