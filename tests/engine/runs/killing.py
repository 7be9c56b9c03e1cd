"""Kills `wvtui train` at random moments, repeats the command, and prints what came of each.

Every command is a fork of this process, which has its libraries loaded. So the moments fall
among reading, training and checkpoints, and not among imports.
"""

import hashlib
import importlib
import json
import os
import random
import shlex
import signal
import sys
import time
from pathlib import Path

from wvtui.cli.main import main
from wvtui.engine.runs import recording
from wvtui.engine.runs.run import Run
from wvtui.engine.vectors.store import open_store

HEAVY = (
    *("corpus.stream_writer", "runs.runner", "training.algorithms.softmax_backend"),
    "training.cooccurrence.counting",
    *(f"training.cpu.{name}" for name in ("word2vec", "fasttext", "glove", "hierarchical_softmax")),
)
TRIES_PER_KILL = 12
"""A kill misses if it comes before the run has a folder, or after the run has finished."""


def start(home, arguments):
    if pid := os.fork():
        return pid
    os.dup2(2, 1)
    os.environ["WVTUI_HOME"] = str(home)
    sys.argv = ["wvtui", "train", *arguments, "--name", "m", "--resume", "--foreground"]
    try:
        main()
    except SystemExit as ended:
        os._exit(ended.code or 0)
    finally:
        os._exit(70)


def finish(home, arguments):
    code = os.waitstatus_to_exitcode(os.waitpid(start(home, arguments), 0)[1])
    assert code == 0, arguments
    tables = sorted(open_store(home / "models" / "m").folder.glob("*.npy"))
    tables = [
        path for path in tables if path.name != "checksums.npy"
    ]  # of a random fingerprint too
    return hashlib.sha256(b"".join(map(Path.read_bytes, tables))).hexdigest()


def kill_and_resume(home, arguments, seconds):
    pid, run = start(home, arguments), Run(home / "models" / "m")
    time.sleep(seconds)
    os.kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
    seen = {
        "state": run.status().state if run.folder.exists() else "absent",
        "had_checkpoint": (run.folder / "current").exists(),
        "in_checkpoint": any(run.folder.glob("snapshots/.*.partial")),
    }
    if seen["had_checkpoint"]:
        open_store(run.folder)
    seen["tables"] = finish(home, arguments)
    return seen | {"curve": [point["progress"] for point in run.report()["history"]]}


def kill_often(folder, commands, kills):
    chance = random.Random(0)
    for number, arguments in enumerate(commands):
        finish(folder / f"{number}-warm", arguments)
        began = time.monotonic()
        straight = finish(folder / f"{number}-straight", arguments)
        seconds, landed = time.monotonic() - began, 0
        for _ in range(TRIES_PER_KILL * kills):
            home = folder / f"{number}-{chance.getrandbits(32)}"
            seen = kill_and_resume(home, arguments, chance.uniform(0, seconds))
            landed += seen["state"] == "interrupted"
            print(json.dumps(seen | {"straight": straight, "command": arguments}), flush=True)
            if landed == kills:
                break
        else:
            sys.exit(
                f"Only {landed} of {TRIES_PER_KILL * kills} kills within {seconds:.2f} s "
                f"interrupted a run, and {kills} are needed: wvtui train {shlex.join(arguments)}"
            )


if __name__ == "__main__":
    for module in HEAVY:
        importlib.import_module(f"wvtui.engine.{module}")
    importlib.import_module("scipy.sparse.linalg")
    recording.Pace.is_affordable = True  # a checkpoint after every epoch
    kill_often(Path(sys.argv[1]), json.loads(sys.argv[2]), int(sys.argv[3]))
