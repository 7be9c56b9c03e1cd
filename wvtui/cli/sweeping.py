"""The command that trains a grid of settings and ranks them."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from wvtui.cli.arguments import AsJson, Corpus, given, opened, with_options
from wvtui.cli.following import follow, passing_signals
from wvtui.cli.printing import notify, print_json, progress_bar
from wvtui.cli.ranking import BenchmarkOption, loaded_benchmarks, print_rankings, rankings_json
from wvtui.cli.runs import print_sweep
from wvtui.engine.common.errors import UsageError, WvtuiError
from wvtui.engine.evaluation.items import Benchmark
from wvtui.engine.evaluation.ranking import rank_models
from wvtui.engine.library.opening import open_model
from wvtui.engine.runs import control
from wvtui.engine.runs.host import logout_warning
from wvtui.engine.runs.queue import enqueue
from wvtui.engine.runs.run import Run, members_of
from wvtui.engine.runs.status import State
from wvtui.engine.runs.sweeps import ask_all, create_sweep, finished_groups, sweep_report
from wvtui.engine.training.distributed.rank import torchrun_rank
from wvtui.engine.training.grid import grid, parse_axes, refuse_unused
from wvtui.engine.training.settings import MACHINE_SETTINGS, Settings, recipe_of

Vary = Annotated[
    list[str] | None,
    typer.Option(
        metavar="SETTING=A,B,C",
        help="A setting and its values, as in window=5,15,40. Several make a grid.",
        show_default=False,
    ),
]


@with_options(Settings.declared())
def sweep(
    corpus: Corpus,
    name: Annotated[str, typer.Option(help="What to call the sweep. Its runs' names begin so.")],
    vary: Vary = None,
    repeats: Annotated[
        int, typer.Option(min=1, metavar="R", help="Train each setting with R seeds.")
    ] = 1,
    benchmarks: BenchmarkOption = None,
    like: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Start from that model's settings.")
    ] = None,
    resume: Annotated[
        bool,
        typer.Option("--resume", help="If this command has run before, continue that sweep."),
    ] = False,
    detach: Annotated[
        bool, typer.Option("--detach", help="Return once the runs are queued; they go on.")
    ] = False,
    as_json: AsJson = False,
    **values: Any,
) -> None:
    """Train a grid of settings, one after another, and rank them. It outlives the terminal."""
    _refuse_torchrun()
    axes, fixed = parse_axes(vary or ()), given(values)
    if both := [setting.replace("_", "-") for setting in axes if setting in fixed]:
        raise UsageError(f"--{both[0]} is both set and varied. Give only one of the two.")
    points = grid((recipe_of(opened(like)) if like else {}) | fixed, axes, repeats)
    refuse_unused(points, fixed)
    loaded = loaded_benchmarks(benchmarks)
    with progress_bar() as progress:
        create_sweep(name, corpus, points, progress, extend=resume)
    _see_through(name, {key: values[key] for key in MACHINE_SETTINGS}, loaded, detach, as_json)


def resume_sweep(name: str, machine_settings: dict[str, Any], detach: bool, as_json: bool) -> None:
    _refuse_torchrun()
    _see_through(name, machine_settings, loaded_benchmarks(None), detach, as_json)


def _refuse_torchrun() -> None:
    if torchrun_rank().ranks > 1:
        raise UsageError("A sweep starts its own processes. Run it without torchrun.")


def _see_through(
    name: str,
    machine_settings: dict[str, Any],
    benchmarks: Sequence[Benchmark],
    detach: bool,
    as_json: bool,
) -> None:
    runs = members_of(name)
    alive = [run for run in runs if run.status().state.is_alive]
    for run in alive[:1] + alive[-1:]:  # a trainer's, and the queue's
        control.settled_state(run)
    enqueue(name, **machine_settings)
    notify(logout_warning())
    if detach:
        print_sweep(name, runs, as_json)
        notify(f"`wvtui resume {name}` follows the runs, and ranks them at the end.")
        return
    with passing_signals(lambda request: ask_all(runs, request)):
        _follow(name)
    _conclude(name, benchmarks, as_json)


def _follow(name: str) -> None:
    while (runs := members_of(name)) and (
        alive := [run for run in runs if run.status().state.is_alive]
    ):
        run = min(alive, key=lambda run: run.status().is_waiting)
        status = follow(run, title=f"{runs.index(run) + 1}/{len(runs)} {run.name}")
        if status.state != State.STOPPED:
            notify(f"{run.name}: {status.state}. {status.error or ''}".strip())


def _conclude(name: str, benchmarks: Sequence[Benchmark], as_json: bool) -> None:
    """What has finished is ranked. As with `train`, only the whole counts as success."""
    runs = members_of(name)
    if not runs:
        raise WvtuiError(f"The sweep {name} has been removed.")
    states = Counter(run.status().state for run in runs)
    groups = {label: list(map(open_model, names)) for label, names in finished_groups(runs).items()}
    with progress_bar() as progress:
        rankings = rank_models(groups, benchmarks, progress=progress) if groups else []
    if as_json:
        print_json(sweep_report(name, runs, rankings) | rankings_json(rankings))
    else:
        print_rankings(rankings)
    if states[State.FINISHED] < len(runs):
        raise WvtuiError(_shortfall(name, runs, states))


def _shortfall(name: str, runs: list[Run], states: Counter[State]) -> str:
    summary = ", ".join(f"{count} {state}" for state, count in states.items())
    can_go_on = set(states) - {State.FINISHED, State.FAILED}
    step = f"`wvtui resume {name}` continues." if can_go_on else f"`wvtui status {name}` says why."
    return f"Of the {len(runs)} runs of {name}: {summary}. {step}"
