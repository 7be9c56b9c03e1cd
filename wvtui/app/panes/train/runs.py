"""The list of runs, and where one of them stands."""

import shlex
from collections.abc import Mapping, Sequence
from functools import cache

from rich.text import Text
from textual.content import Content

from wvtui.app.open_corpus import short_name
from wvtui.app.results import Result
from wvtui.app.run_list import MARKS, Seen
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
from wvtui.app.widgets.table import Column, Table
from wvtui.engine.common.display import amount, duration
from wvtui.engine.corpus.files import samples
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.runs.run import Recipe
from wvtui.engine.runs.status import State, Status

_LONGEST_STEM = 50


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


class Runs(Table):
    """A row's subject is the run's name."""

    def __init__(self) -> None:
        super().__init__("Runs", id="runs", header=False)

    def show(self, runs: Mapping[str, Seen], overlaid: Sequence[str], select: str | None) -> None:
        """The cursor stays with its run when others come and go."""
        names, wanted = list(runs), select or self.subject
        rows = [
            (
                seen.status.state,
                overlaid.index(name) if name in overlaid else None,
                name,
                _result(seen.status),
            )
            for name, seen in runs.items()
        ]
        self.fill(_RUN_COLUMNS, rows, names, cursor=names.index(wanted) if wanted in runs else None)
        if not runs:
            self.explain(advice("No runs yet.\n\n`n` starts one."))
            return
        keys = ["name", "state", "progress", "loss", "train_seconds"]
        plain = [[name, *(getattr(s.status, key) for key in keys[1:])] for name, s in runs.items()]
        chosen = runs.get(self.subject)
        command = train_command(chosen.run.name, chosen.recipe) if chosen and chosen.recipe else ""
        self.result = Result.of_rows("runs", keys, plain, command)


def train_command(name: str, recipe: Recipe) -> str:
    """It trains the same again, under another name, since the run has taken its own."""
    corpus = ["-"] if recipe.piped else sample_names(recipe.corpus)
    words = ["wvtui", "train", *corpus, "--name", f"{name[:_LONGEST_STEM]}-again"]
    if recipe.base:
        words += ["--from", recipe.base["name"]]
    for benchmark in recipe.benchmarks:
        words += ["--benchmark", benchmark]
    used = recipe.asked.used_values()
    for option in recipe.asked.declared():
        value = used.get(option.name)
        # Fine-tuning takes what is left out from the base model, and not from the defaults.
        if value is None or (value == option.default and not recipe.base):
            continue
        if option.kind is bool:
            words.append(option.flag if value else f"--no-{option.flag[2:]}")
        else:
            words += [option.flag, str(value)]
    return shlex.join(words)


def sample_names(paths: Sequence[str]) -> list[str]:
    """The paths, with each bundled sample under its name."""
    return [_samples_by_path().get(path, path) for path in paths]


@cache
def _samples_by_path() -> dict[str, str]:
    return {str(path): name for name, path in samples().items()}


def _result(status: Status) -> str:
    if status.state == State.FINISHED:
        return next((f"{score:.2f}" for score in status.scores.values()), "")
    return (
        status.state if status.state in (State.FAILED, State.QUEUED) else percent(status.progress)
    )


_NEXT_STEPS = {
    State.PAUSED: "`r` resumes it",
    State.STOPPED: "`r` resumes it",
    State.INTERRUPTED: "its process died; `r` resumes it",
    State.FAILED: "`r` tries again, `n` other settings",
    State.FINISHED: "`enter` opens the model",
}
_MAIN_SETTINGS = ("dim", "window", "min_count", "epochs")


def progress_lines(seen: Seen, siblings: Sequence[Seen], width: int) -> Content:
    status = seen.status
    second = message(status.error) if status.error else _recipe(seen).truncate(width, ellipsis=True)
    notices = warnings(status.notices) if not status.error else None
    first = _outcome(seen) if status.state in _NEXT_STEPS else _progress(seen, width)
    rest = (line.truncate(width, ellipsis=True) for line in (notices, _sweep(siblings)) if line)
    return lines(first, second, *rest)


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


def _outcome(seen: Seen) -> Content:
    status = seen.status
    mark, colour = MARKS[status.state]
    reached = "" if status.state == State.FINISHED else f" at {percent(status.progress)}"
    parts = [
        literal(f"{mark} {status.state}{reached}", f"bold ansi_{colour}"),
        f"trained {duration(status.train_seconds)}" if status.train_seconds else None,
        f"loss {status.loss:.4g}" if status.loss is not None else None,
        advice(_NEXT_STEPS[status.state]) if seen.run.is_own else literal("shared", MUTED),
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
    if done is None:
        return literal(f"{what}…")
    label, tail = literal(what), joined([f"{percent(done):>3}", *figures], "  ")
    room = max(width - label.cell_length - tail.cell_length - 2, 0)
    return joined([label, meter(done, room), tail], " ")


def _sweep(runs: Sequence[Seen]) -> Content | None:
    if not runs or not runs[0].sweep:
        return None
    states = [seen.status.state for seen in runs]
    finished = states.count(State.FINISHED)
    if any(state.is_alive for state in states):
        control = "`S` stop all"
    else:
        control = "`R` resume all" if finished < len(runs) else "`X` delete all"
    parts: Parts = [
        f"sweep: {finished} of {len(runs)} finished",
        advice("`o` overlay all"),
        advice("`b` which is best") if finished else None,
        advice(control) if runs[0].run.is_own else None,
    ]
    return joined(parts, "   ")


def _recipe(seen: Seen) -> Content:
    if not seen.recipe:
        return Content()
    used = seen.recipe.settings.used_values()
    parts = [
        f"{used['algorithm']} on {short_name(seen.recipe.corpus)}",
        f"from {seen.recipe.base['name']}" if seen.recipe.base else None,
        seen.status.device,
        *(f"{name.replace('_', '-')} {used[name]}" for name in _MAIN_SETTINGS if used.get(name)),
    ]
    return literal(" · ".join(filter(None, parts)), MUTED)
