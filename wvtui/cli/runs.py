"""Commands that look at a run or hold it up."""

import time

from wvtui.cli.arguments import AsJson, Name
from wvtui.cli.printing import Column, print_fields, print_json, print_table
from wvtui.engine.common.display import amount, duration, size
from wvtui.engine.runs.control import ask
from wvtui.engine.runs.heartbeat import describe_card
from wvtui.engine.runs.run import Request, Run, find_run, sweep_named
from wvtui.engine.runs.status import State
from wvtui.engine.runs.sweeps import ask_all, sweep_report
from wvtui.engine.storage.records import Record


def status(name: Name, as_json: AsJson = False) -> None:
    """Show how far a run or a sweep is, and how it is doing."""
    if runs := sweep_named(name):
        print_sweep(name, runs, as_json)
    else:
        print_run(find_run(name), as_json)


def pause(name: Name, as_json: AsJson = False) -> None:
    """Hold a run. It keeps its memory, and `resume` goes on at once."""
    run = find_run(name)
    ask(run, Request.PAUSE)
    while (state := run.status().state).is_alive and state != State.PAUSED:
        time.sleep(0.1)
    print_run(run, as_json)


def stop(name: Name, as_json: AsJson = False) -> None:
    """End a run or a sweep at a checkpoint, from which `resume` continues."""
    if runs := sweep_named(name):
        ask_all(runs, Request.STOP)
        while any(run.status().state.is_alive for run in runs):
            time.sleep(0.1)
        print_sweep(name, runs, as_json)
        return
    run = find_run(name)
    if run.status().state != State.STOPPED:
        ask(run, Request.STOP)
    while run.status().state.is_alive:
        time.sleep(0.1)
    print_run(run, as_json)


def print_sweep(name: str, runs: list[Run], as_json: bool) -> None:
    report = sweep_report(name, runs)
    if as_json:
        print_json(report)
        return
    columns = [Column("name"), Column("state"), Column("progress", ".0%")]
    has_errors = any(row["error"] for row in report["runs"])
    print_table(columns + [Column("error")] * has_errors, report["runs"])


def print_run(run: Run, as_json: bool) -> None:
    if as_json:
        print_json(run.report())
        return
    report, now = run.report(), run.status()
    chosen = ("algorithm", "dim", "window", "min_count", "negative", "sample", "lr", "epochs")
    settings = {name: report["settings"].get(name) for name in chosen}
    fields: dict[str, object] = {
        "name": run.name,
        "state": f"{now.state} ({now.phase})" if now.phase else now.state,
        "progress": f"{int(now.progress * 100)}%",
        "error": now.error,
        "settings": ", ".join(f"{k} {v}" for k, v in settings.items() if v is not None),
        "device": now.device,
        "time": f"{duration(now.train_seconds)}, after {duration(now.prepare_seconds)} to prepare",
        "loss": None if now.loss is None else f"{now.loss:.4f}",
        **{benchmark: f"{score:.3f}" for benchmark, score in now.scores.items()},
    }
    if now.state.is_alive:
        usage = report["usage"]
        fields |= {
            "speed": now.words_per_second and f"{amount(now.words_per_second)} words/s",
            "learning rate": now.lr,
            "time left": now.seconds_left and duration(now.seconds_left),
            "process": f"{now.process.pid} on {now.process.host}",
            "usage": usage and f"{usage['cpu']:.1f} cores, {size(usage['memory'])}",
        }
        fields |= _card_fields(usage.get("gpus", []) if usage else [])
    print_fields(fields)


def _card_fields(cards: list[Record]) -> dict[str, object]:
    is_spread = len({card["host"] for card in cards}) > 1
    return {
        f"GPU {card['index']}" + f" on {card['host']}" * is_spread: describe_card(card)
        for card in cards
    }
