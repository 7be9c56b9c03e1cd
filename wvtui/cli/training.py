"""Commands that get a run going and follow it."""

import threading
from contextlib import suppress
from functools import partial
from typing import Annotated, Any

import typer

from wvtui.cli.arguments import AsJson, Corpus, Name, given, opened, with_options
from wvtui.cli.following import follow, passing_signals
from wvtui.cli.printing import notify
from wvtui.cli.runs import print_run
from wvtui.engine.common.errors import UsageError, WvtuiError
from wvtui.engine.runs import control, creating
from wvtui.engine.runs.host import is_scheduled, logout_warning
from wvtui.engine.runs.ranks import torchrun_ranks
from wvtui.engine.runs.run import Run, find_run, sweep_named
from wvtui.engine.runs.status import State
from wvtui.engine.training.distributed.rank import torchrun_rank
from wvtui.engine.training.fine_tuning import settings_after
from wvtui.engine.training.settings import MACHINE_SETTINGS, Settings, recipe_of

Detach = Annotated[bool, typer.Option("--detach", help="Return at once; the run goes on.")]
Foreground = Annotated[
    bool | None,
    typer.Option(
        "--foreground/--background",
        help="Train in this very process. It is the default under SLURM and torchrun.",
        show_default=False,
    ),
]


@with_options(Settings.declared())
def train(
    corpus: Corpus,
    name: Annotated[str, typer.Option(help="What to call the run and its model.")],
    like: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Start from that model's settings.")
    ] = None,
    from_model: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="MODEL", help="Fine-tune a copy of that model, and add the new words."
        ),
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="If this command has run before, continue that run.")
    ] = False,
    detach: Detach = False,
    foreground: Foreground = None,
    as_json: AsJson = False,
    **values: Any,
) -> None:
    """Train a model. Ctrl+C stops at a checkpoint; closing the terminal leaves it running."""
    here = _trains_here(detach, foreground)
    if like and from_model:
        raise UsageError("--from takes that model's settings too, so leave out --like.")
    earlier = creating.begun_from(name, from_model) if resume and from_model else None
    base = opened(from_model) if from_model and not earlier else None
    fingerprint = base.fingerprint if base else None
    inherited = recipe_of(opened(like)) if like else {}
    if earlier and earlier.base:
        inherited, fingerprint = earlier.asked.values(), earlier.base["fingerprint"]
    settings = (
        settings_after(base, given(values)) if base else Settings.among(inherited | given(values))
    )
    settings.refuse_unused(given(values))
    with torchrun_ranks():
        if resume and (run := creating.same_run(name, corpus, settings, fingerprint)):
            _continue(run, here, detach, {name: values[name] for name in MACHINE_SETTINGS})
        else:
            run = creating.create_run(name, corpus, settings, base)
            _start(run, here, detach)
        _conclude(run, detach, as_json)


@with_options([option for option in Settings.declared() if option.name in MACHINE_SETTINGS])
def resume(
    name: Name,
    detach: Detach = False,
    foreground: Foreground = None,
    as_json: AsJson = False,
    **values: Any,
) -> None:
    """Continue a paused, stopped or interrupted run, or a sweep, and follow it."""
    if sweep_named(name):
        from wvtui.cli.sweeping import resume_sweep

        resume_sweep(name, values, detach, as_json)
        return
    run, here = find_run(name), _trains_here(detach, foreground)
    with torchrun_ranks():
        _continue(run, here, detach, values)
        _conclude(run, detach, as_json)


def _trains_here(detach: bool, foreground: bool | None) -> bool:
    if detach and foreground:
        raise UsageError("--detach and --foreground exclude each other.")
    if (detach or foreground is False) and torchrun_rank().ranks > 1:
        raise UsageError("Under torchrun, a run trains in the foreground.")
    return is_scheduled() and not detach if foreground is None else foreground


def _start(run: Run, here: bool, detach: bool) -> None:
    if here:
        _execute(run, {})
    else:
        control.launch(run)
        _accompany(run, detach)
    control.remove_if_refused(run)


def _continue(run: Run, here: bool, detach: bool, machine_settings: dict[str, Any]) -> None:
    state = control.settled_state(run)
    notify(creating.corpus_notice(run))
    if here and not state.is_alive and state != State.FINISHED:
        _execute(run, machine_settings)
    else:
        control.resume(run, **machine_settings)
        _accompany(run, detach)


def _accompany(run: Run, detach: bool) -> None:
    """Follow a run in another process, and pass signals on to it."""
    notify(logout_warning())
    if not detach:
        with passing_signals(partial(control.ask, run)):
            follow(run)


def _execute(run: Run, machine_settings: dict[str, Any]) -> None:
    from wvtui.engine.runs.runner import execute

    ended = threading.Event()

    def show() -> None:
        while not run.status().state.is_alive and not ended.wait(0.05):
            pass
        with suppress(OSError):  # the terminal may be gone; training goes on
            follow(run)

    display = threading.Thread(target=show, daemon=True)
    display.start()
    execute(run, **machine_settings)
    ended.set()
    display.join()


def _conclude(run: Run, detach: bool, as_json: bool) -> None:
    """Only a finished run counts as success, so that a dependent job never gets half a model."""
    status = run.status()
    if as_json or detach or status.state == State.FINISHED:
        print_run(run, as_json)
    if status.state == State.FINISHED:
        notify(f"Next: `wvtui open {run.name}`, or `wvtui nearest {run.name} WORD`.")
    elif status.state == State.FAILED:
        raise WvtuiError(f"{run.name} failed. {status.error}")
    elif detach:
        notify(f"`wvtui watch {run.name}` follows it.")
    else:
        cause = f"{status.error} " if status.error else ""
        raise WvtuiError(
            f"{run.name} was {status.state} at {int(status.progress * 100)}%. {cause}"
            f"`wvtui resume {run.name}` continues it."
        )
