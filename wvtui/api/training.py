"""Training from Python. It is an ordinary run, which the workbench and `wvtui watch` can follow."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

from wvtui.api.vectors import WordVectors, load, model_reference
from wvtui.engine.common.errors import UsageError, WvtuiError, explained
from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.corpus.files import Generated
from wvtui.engine.library.opening import open_model
from wvtui.engine.runs import control, creating
from wvtui.engine.runs.run import Request, Run
from wvtui.engine.runs.status import State
from wvtui.engine.training.fine_tuning import settings_after
from wvtui.engine.training.settings import Settings

Place = str | os.PathLike[str]

_AS_GIVEN: dict[str, Any] = {"tokenizer": "whitespace", "encoding": "utf-8", "reader": "text"}


def train(
    corpus: Place | Iterable[Place] | Iterable[Iterable[str]],
    *,
    name: str | None = None,
    base: Place | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> WordVectors:
    """Train on files, folders or a sample's name, or on token lists, which are read once.

    The settings are the options of `wvtui train`, as in `dim=50, min_count=2`. The model stays in
    the workspace under `name`. An interrupt stops the run at a checkpoint. `base` is a model to
    fine-tune, as with `--from`. Token lists go through its tokeniser, if it has one.
    """
    known = [option.name for option in Settings.declared()]
    if unknown := [key for key in settings if key not in known]:
        raise UsageError(f"There is no setting '{unknown[0]}'. They are: {', '.join(known)}.")
    model = None if base is None else open_model(model_reference(base), progress=progress)
    chosen = settings_after(model, settings) if model else Settings(**settings)
    chosen.refuse_unused(settings)
    name = name or f"python-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
    entries: Any = iter([corpus] if isinstance(corpus, str | os.PathLike) else corpus)
    if (first := next(entries, None)) is None:
        raise WvtuiError("The corpus is empty. A generator can only be read once.")
    entries = chain([first], entries)
    with explained():
        if isinstance(first, str | os.PathLike):
            run = creating.create_run(name, list(map(os.fspath, entries)), chosen, model)
        else:
            text = Generated(map(_line, entries))
            as_given = {key: value for key, value in _AS_GIVEN.items() if key not in settings}
            if model and model.about.get("settings"):  # its rows stand for its own tokens
                as_given.pop("tokenizer", None)
            run = creating.create_run(name, [text], replace(chosen, **as_given), model)
        control.launch(run)
        _await(run, progress)
    return load(name)


def _line(tokens: Iterable[str]) -> str:
    """A blank inside a token becomes `_`, as in phrases."""
    if not isinstance(tokens, str | bytes):
        with suppress(TypeError):
            return " ".join("_".join(str.split(token)) for token in tokens) + "\n"
    raise UsageError(f"Each line must be a list of strings, not {tokens!r:.60}.")


def _await(run: Run, progress: Progress) -> None:
    try:
        while (status := run.status()).state.is_alive:
            progress(
                status.phase or status.state, status.phase_done if status.phase else status.progress
            )
            time.sleep(0.1)
    except BaseException:
        with suppress(WvtuiError):
            control.ask(run, Request.STOP)
        raise
    control.remove_if_refused(run)
    if status.state != State.FINISHED:
        way = status.error or f"`wvtui resume {run.name}` continues it."
        raise WvtuiError(f"{run.name} is {status.state} at {int(status.progress * 100)}%. {way}")
