"""The list of runs, and where one of them stands."""

from collections.abc import Callable, Sequence

from rich.text import Text
from textual.content import Content

from wvtui.app.open_corpus import short_name
from wvtui.app.results import Result
from wvtui.app.run_list import MARKS, Listed, RunList, Seen, SeenSet
from wvtui.app.text import (
    COLOURS,
    MUTED,
    Parts,
    advice,
    joined,
    lines,
    literal,
    message,
    meter,
    percent,
    warnings,
)
from wvtui.app.widgets.folding import FoldingTable
from wvtui.app.widgets.readout import entitle
from wvtui.app.widgets.table import Column
from wvtui.engine.common.display import amount, duration
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.runs.run import Recipe
from wvtui.engine.runs.status import State


def _mark(state: State) -> Text:
    return Text(*MARKS[state], end="")


def _curve(colour: int) -> Text:
    return Text(str((colour + 1) % 10), COLOURS[colour % len(COLOURS)], end="")


_RUN_COLUMNS = (
    Column("state", _mark),
    Column("", _curve),
    Column("name", keep_end=True),
    Column("result", str),
)


class Runs(FoldingTable):
    def __init__(self, redraw: Callable[[str], object]) -> None:
        super().__init__(redraw, "Runs", id="runs", header=False)
        self._listed: object = None

    def show(self, run_list: RunList, overlaid: Sequence[str], select: str | None) -> None:
        """The cursor stays with its row when others come and go."""
        members = {
            name: [seen.name for seen in one.members] if isinstance(one, SeenSet) else []
            for name, one in run_list.listed.items()
        }
        labels, wanted = self.labels(members, select), select or self.subject
        names, listed = list(labels), [*filter(None, map(run_list.get, labels))]
        curves = {name: number for number, name in enumerate(overlaid)}
        rows = [(one.state, curves.get(one.name), labels[one.name], _result(one)) for one in listed]
        if (rows, wanted) != self._listed or wanted != self.subject:
            self._listed = (rows, wanted)
            cursor = names.index(wanted) if wanted in labels else None
            self.fill(_RUN_COLUMNS, rows, names, cursor=cursor)
        if not rows:
            self.explain(advice("No runs yet.\n\n`n` starts one."))
            return
        chosen = run_list.get(self.subject)
        scores = chosen.status.scores if isinstance(chosen, Seen) else {}
        is_scored = chosen and scores and chosen.state == State.FINISHED
        entitle(self, "Runs", f"score on {next(iter(scores))}" if is_scored else "")
        keys = ["name", "state", "progress", "loss", "train_seconds"]
        plain = [
            [name, *(getattr(seen.status, key) for key in keys[1:])]
            for name, seen in run_list.runs.items()
        ]
        self.result = Result.of_rows("runs", keys, plain)


def _result(one: Listed) -> str:
    if isinstance(one, Seen) and one.status.is_waiting:
        return ""
    if one.state != State.FINISHED:
        return one.state if one.state in (State.FAILED, State.QUEUED) else percent(one.progress)
    if isinstance(one, SeenSet):
        return f"×{len(one.members)}"
    return next((f"{score:.2f}" for score in one.status.scores.values()), "")


_RESUME = "`r` resumes it"
_NEXT_STEPS = {
    State.PAUSED: _RESUME,
    State.STOPPED: _RESUME,
    State.INTERRUPTED: f"its process died; {_RESUME}",
    State.FAILED: "`c` tries other settings   `r` tries again",
    State.FINISHED: "",
}
_USES = "`enter` opens the model in Search   `t` studies it   `v` evaluates it"
_MAIN_SETTINGS = ("dim", "window", "min_count", "epochs")


def progress_lines(seen: Seen, whole: SeenSet | None, width: int) -> Content:
    status, recipe = seen.status, recipe_line(seen).truncate(width, ellipsis=True)
    notices = warnings(status.notices) if not status.error else None
    if notices and notices.cell_length > width:
        more = advice(" `i` shows all")
        notices = notices.truncate(max(width - more.cell_length, 0), ellipsis=True) + more
    if status.state in _NEXT_STEPS:
        first = outcome_line(seen, status.train_seconds, status.loss)
    else:
        first = _progress(seen, width)
    uses = advice(_USES) if status.state == State.FINISHED else None
    rest = (one.truncate(width, ellipsis=True) for one in (notices, _its_set(whole), uses) if one)
    return lines(first, message(status.error) if status.error else recipe, *rest)


def settings_lines(recipe: Recipe) -> Content:
    return lines(
        *(
            Content.assemble((f"{name.replace('_', '-'):<17}", MUTED), literal(_plain(value)))
            for name, value in sorted(recipe.settings.used_values().items(), key=_concerns_text)
            if value is not None and value is not False
            if name != "phrase_threshold" or recipe.settings.phrases
        )
    )


def _concerns_text(setting: tuple[str, object]) -> bool:
    return any(option.name == setting[0] for option in TextOptions.declared())


def _plain(value: object) -> str:
    return "yes" if value is True else f"{value:g}" if isinstance(value, float) else str(value)


def outcome_line(one: Listed, seconds: float, loss: float | None = None) -> Content:
    mark, colour = MARKS[one.state]
    reached = "" if one.state == State.FINISHED else f" at {percent(one.progress)}"
    step = _NEXT_STEPS[one.state]
    parts = [
        literal(f"{mark} {one.state}{reached}", f"bold ansi_{colour}"),
        f"trained {duration(seconds)}" if seconds else None,
        f"loss {loss:.4g}" if loss is not None else None,
        advice(step) if one.is_own else literal("shared", MUTED),
    ]
    return joined(parts, "   ")


def _progress(seen: Seen, width: int) -> Content:
    status = seen.status
    if status.phase or status.state != State.TRAINING:
        what, done, figures = status.phase or str(status.state), status.phase_done, []
    else:
        epochs = seen.recipe and seen.recipe.settings.epochs
        epoch = epochs and f"epoch {min(int(status.progress * epochs) + 1, epochs)}/{epochs}"
        what, done = epoch or str(status.state), status.progress
        figures = [
            f"{amount(status.words_per_second):>5} words/s" if status.words_per_second else "",
            f"lr {status.lr:<7.2g}" if status.lr is not None else "",
            f"{duration(status.seconds_left)} left" if status.seconds_left is not None else "",
        ]
    return literal(f"{what}…") if done is None else progress_line(what, done, figures, width)


def progress_line(what: str, done: float, figures: Sequence[str], width: int) -> Content:
    label, tail = literal(what), joined([f"{percent(done):>3}", *figures], "  ")
    room = max(width - label.cell_length - tail.cell_length - 2, 0)
    return joined([label, meter(done, room), tail], " ")


def _its_set(whole: SeenSet | None) -> Content | None:
    if not whole:
        return None
    if whole.state.is_alive:
        control = "`S` stop all"
    else:
        control = "`X` delete all" if whole.state == State.FINISHED else "`R` resume all"
    finished = whole.counts[State.FINISHED]
    parts: Parts = [
        f"{'sweep' if whole.is_sweep else 'set'}: {finished} of {len(whole.members)} finished",
        advice("`o` overlay all"),
        advice("`b` which is best") if finished and whole.is_sweep else advice("`u` fold"),
        advice(control) if whole.is_own else None,
    ]
    return joined(parts, "   ")


def recipe_line(seen: Seen, whole: SeenSet | None = None) -> Content:
    """For a whole set, it leaves out what differs between the runs."""
    if not seen.recipe:
        return Content()
    used, corpus = seen.recipe.settings.used_values(), short_name(seen.recipe.corpus)
    parts = [
        f"{used['algorithm']} on {corpus}",
        f"from {seen.recipe.base['name']}" if seen.recipe.base else None,
        None if whole else seen.status.device,
        *(f"{name.replace('_', '-')} {used[name]}" for name in _MAIN_SETTINGS if used.get(name)),
    ]
    return literal(
        f"on {corpus}" if whole and whole.is_sweep else " · ".join(filter(None, parts)), MUTED
    )
