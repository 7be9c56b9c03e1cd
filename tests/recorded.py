"""A run's folder as a trainer on another host leaves it. The figures are made up."""

from tests.support import store_model
from wvtui.engine.jobs.processes import Process
from wvtui.engine.runs.events import Log, append_event
from wvtui.engine.runs.run import Recipe, Run
from wvtui.engine.runs.status import State, Status, write_status
from wvtui.engine.storage.home import own_folder
from wvtui.engine.training.settings import Settings

WORDS = {"king": [1, 0.9, 0], "queen": [1, 0.8, 0.3], "paris": [0, 0.2, 1], "rome": [0.1, 0, 1]}
FULL_CARD = {
    "host": "node7",
    "index": 0,
    "name": "NVIDIA H100 80GB HBM3",
    "load": 0.97,
    "memory_total": 85_000_000_000,
    "memory_used": 13_100_000_000,
    "memory_own": 3_100_000_000,
    "memory_others": 10_000_000_000,
    "temperature": 61,
    "power": 412.0,
    "power_limit": 700.0,
}
BARE_CARD = {key: FULL_CARD[key] for key in ("host", "name", "memory_total", "memory_used")} | {
    "index": 1
}


def recorded_run(cards, name="far"):
    store_model(WORDS, name, progress=0.6)
    run, settings = Run(own_folder(name)), Settings(threads=2, device="cpu").resolved(10**8)
    run.write_recipe(Recipe(["/data/wiki.txt"], settings, 1.0, settings))
    for step in range(1, 31):
        point = {"progress": step / 50, "loss": 2 + 2 / step, "lr": 0.05 * (1 - step / 50)}
        append_event(run.folder, Log.HISTORY, point | {"words_per_second": 1e6, "seconds": step})
        scores = {"WS-353": 0.7 - 0.6 / step, "analogies": step / 80}
        append_event(run.folder, Log.SCORES, {"progress": step / 50, "scores": scores})
        warming = {"load": step / 30} if step < 30 else {}
        readings = [card | warming if "load" in card else card for card in cards]
        usage = {"time": step, "cpu": 1.5, "memory": 2e9, "gpus": readings}
        append_event(run.folder, Log.USAGE, usage)
    figures = {"progress": 0.6, "loss": 2.07, "lr": 0.02, "words_per_second": 1e6}
    process = Process("node7", 4242, 1.0, "elsewhere")
    write_status(run.folder, Status(State.TRAINING, process, seconds_left=20, **figures))
    return run
