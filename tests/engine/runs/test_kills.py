"""SIGKILL at any moment costs time, and nothing else."""

import json
import subprocess
import sys

import pytest

from tests.engine.training.problems import VARIANTS, zipf_text
from tests.support import ROOT

KILLS_EACH = 8


def options(values):
    flags = {f"--{name.replace('_', '-')}": value for name, value in values.items()}
    return [flag if value is True else f"{flag}={value}" for flag, value in flags.items()]


@pytest.mark.slow
def test_a_hundred_killed_runs_resume_to_the_same_bytes(tmp_path):
    (corpus := tmp_path / "corpus.txt").write_text(zipf_text(60_000, words=1000))
    methods = [values | {"epochs": 8} for values in VARIANTS.values()]
    methods += [{"algorithm": "svd"}, {"from": "wiki-mini", "dim": 100, "epochs": 3}]
    shared = {"dim": 16, "threads": 1, "device": "cpu"}
    commands = [[str(corpus), *options(shared | values)] for values in methods]

    command = [sys.executable, "-m", "tests.engine.runs.killing", tmp_path, json.dumps(commands)]
    done = subprocess.run([*command, str(KILLS_EACH)], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]

    kills = list(map(json.loads, done.stdout.splitlines()))
    for kill in kills:
        assert kill["state"] in ("absent", "interrupted", "finished"), kill
        assert kill["tables"] == kill["straight"], kill
        assert kill["curve"] == sorted(set(kill["curve"])), kill
    landed = [kill for kill in kills if kill["state"] == "interrupted"]
    assert len(landed) >= 100
    assert any(kill["in_checkpoint"] and kill["had_checkpoint"] for kill in landed)
    assert not all(kill["had_checkpoint"] for kill in landed)
