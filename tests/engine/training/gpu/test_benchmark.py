"""`python -m benchmarks.gpu`, rehearsed: it gets one try on a machine that has little installed."""

import lzma
import re
import subprocess
import sys
import time
from unittest.mock import patch

import numpy as np
import psutil
import pytest

from benchmarks import gpu
from tests.engine.training.gpu.stand_in import NAME, stand_in_for_a_gpu
from tests.support import ROOT, wait_until
from tests.test_imports import BLOCK
from wvtui.engine.evaluation.benchmarks import bundled_lines

BARE_MACHINE = f"""{BLOCK}
absent = ["textual", "textual_plot", "pytest", "conllu", "pysubs2", "simplemma"]
sys.modules.update(dict.fromkeys(absent))

def refuse_the_network(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
        raise OSError("There is no network.")

sys.addaudithook(refuse_the_network)
"""


def rehearse(corpus, *arguments):
    command = [sys.executable, "-m", "benchmarks.gpu", corpus, *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


@pytest.fixture
def corpus(tmp_path):
    """Words that both benchmarks ask for, in no order."""
    pairs = [line.lower().split()[:2] for line in bundled_lines("ws353") if line[0] != "#"]
    questions = [line.lower().split() for line in bundled_lines("google-analogies")[1:30]]
    words = sorted({word for item in pairs[:30] + questions for word in item})
    lines = np.random.default_rng(0).choice(words, (500, 20))
    path = tmp_path / "corpus.txt.xz"
    path.write_bytes(lzma.compress("\n".join(map(" ".join, lines)).encode()))
    return path


@pytest.mark.slow
def test_a_bare_machine_gives_every_figure_in_order(tmp_path, monkeypatch, corpus):
    pytest.importorskip("triton")
    stand_in_for_a_gpu(monkeypatch, tmp_path, code=BARE_MACHINE)
    blocked = subprocess.run([sys.executable, "-c", "import annoy"], capture_output=True)
    assert b"ModuleNotFoundError" in blocked.stderr

    done = rehearse(corpus, "--seconds", "3000")
    assert "FAILED" not in done.stdout and not done.stderr, done.stdout + done.stderr
    number, card = r"-?\d+\.\d+", rf"cuda:0 \({NAME}\), Triton kernel"

    def comparison(name):
        yield rf"{name}, \d+ epochs: {number}M words/s sustained .* on {card}"
        yield rf"{name}, \d+ epochs: WS-353 {number}, analogies {number}"
        yield rf"{name}, \d+ epochs, for comparison: {number}M words/s .* on cpu"
        for score in ("WS-353", "analogies"):
            yield rf"{name}, \d+ epochs, {score}: {number}, and the CPU's {number}"

    expected = [
        "self-test: torch",
        *(rf"self-test, {name}: passed .* {card}" for name in gpu.RECIPES),
        *comparison("skip-gram"),
        *(rf"whole command, 5 epochs: {number} s, .* on {device}" for device in (card, "cpu")),
        rf"whole command: starting the GPU adds {number} s",
        *(line for name in ("CBOW", "fastText", "GloVe") for line in comparison(name)),
        f"NVML, at rest: {NAME}",
        rf"NVML, the busiest of \d+ readings in training: {NAME}, load 50%",
        rf"CPU kernel, --threads 1: {number}M words/s",
        *(f"CPU kernel, --threads {threads}: " for threads in (2, 4, 8, 16)),
        "(All is well|Failed or missed)",  # scores on words in no order are a matter of chance
    ]
    for pattern, line in zip(expected, done.stdout.splitlines(), strict=True):
        assert re.match(pattern, line), line


def test_a_part_that_fails_or_hangs_loses_only_itself(tmp_path, capfd):
    def python(program, bench):
        bench.call([sys.executable, "-c", program], shown=True)

    def hang(bench):
        """Its time is up as soon as it has started a helper."""
        wait = subprocess.Popen.wait

        def wait_in_vain(child, seconds):
            wait_until(lambda: note.exists() and note.read_text())
            return wait(child, 0)

        with patch.object(subprocess.Popen, "wait", wait_in_vain):
            bench.call(["sh", "-c", f"sleep 600 & echo $! > '{note}'; wait"])

    note = tmp_path / "helper"
    parts = [
        ("crash", 1, lambda bench: python("raise SystemExit('no kernel image')", bench)),
        ("bug", 1, lambda bench: {}["seconds"]),
        ("hang", 1, hang),
        ("last", 1, lambda bench: python("print('a figure')", bench)),
    ]
    bench = gpu.Bench(tmp_path, tmp_path, "cuda")
    bench.work(parts, time.monotonic() + 500)

    printed = capfd.readouterr().out
    assert bench.faults == ["crash", "bug", "hang"]
    assert re.search("no kernel image.*KeyError.*ran out of time.*a figure", printed, re.DOTALL)
    wait_until(lambda: not is_running(int(note.read_text())))


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_if_every_part_hangs_each_has_its_turn_within_five_minutes(tmp_path, monkeypatch):
    clock, turns = [0.0], []
    monkeypatch.setattr(gpu, "time", type("Clock", (), {"monotonic": lambda: clock[0]}))

    def hang(bench):
        turns.append(bench.deadline - clock[0])
        clock[0] = bench.deadline

    parts = [(name, weight, hang) for name, weight, _ in gpu.PARTS]
    gpu.Bench(tmp_path, tmp_path, "cuda").work(parts, gpu.SECONDS)
    assert clock[0] < 300
    assert all(turn >= weight / 4 for turn, (_, weight, _) in zip(turns, parts, strict=True))


def test_without_a_gpu_it_says_so_at_once(monkeypatch, corpus):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    done = rehearse(corpus)
    assert done.returncode == 1 and "--device cuda cannot be used" in done.stderr
