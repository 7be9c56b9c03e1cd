"""How the workbench feels on a terminal: its start, its silence, and the cost of watching a run.

python -m benchmarks.feel
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress

import pexpect
import psutil

from benchmarks.measuring import keep_bytecode
from benchmarks.reporting import WVTUI, Report

EMPTY_APP = """
from textual.app import App
from textual.widgets import Static

class Empty(App):
    def compose(self):
        yield Static("ready")

Empty().run()
"""
STARTS, IDLE_SECONDS, WATCHED_SECONDS = 9, 3, 15
FRAME_GAP_SECONDS = 0.02


def started(command: list, columns: int = 80, rows: int = 24) -> closing:
    environment = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
    return closing(
        pexpect.spawn(command[0], command[1:], dimensions=(rows, columns), env=environment)
    )


def seconds_until(command: list, *texts: str) -> list[float]:
    began, moments = time.perf_counter(), []
    with started(command) as child:
        for text in texts:
            child.expect_exact(text)
            moments.append(time.perf_counter() - began)
    return moments


def listen(child: pexpect.spawn, seconds: float) -> tuple[float, float, float]:
    """Bytes, redraws and CPU seconds, each per second."""
    process, written, redraws, last = psutil.Process(child.pid), 0, 0, 0.0
    used, end = sum(process.cpu_times()[:2]), time.perf_counter() + seconds
    while (left := end - time.perf_counter()) > 0:
        with suppress(pexpect.TIMEOUT):
            written += len(child.read_nonblocking(1 << 16, left))
            redraws += time.perf_counter() - last > FRAME_GAP_SECONDS
            last = time.perf_counter()
    return written / seconds, redraws / seconds, (sum(process.cpu_times()[:2]) - used) / seconds


def measure_start(report: Report) -> None:
    rounds = [
        seconds_until([sys.executable, "-c", EMPTY_APP], "ready")
        + seconds_until(WVTUI, "Evaluate", "Type a word")
        for _ in range(STARTS)
    ]
    empty, first, ready = map(statistics.median, zip(*rounds, strict=True))
    report.note("first screen; peer: an empty Textual app", f"{first:.2f} s", f"{empty:.2f} s")
    report.at_most("first screen, in empty apps", first / empty, 2)
    report.note("wiki-mini open in Search", f"{ready:.2f} s, {ready / empty:.1f} empty apps")


def measure_idling(report: Report) -> None:
    with started(WVTUI) as child:
        child.expect_exact("Type a word")
        listen(child, 2)
        written, _, cpu = listen(child, IDLE_SECONDS)
    report.at_most("idle: bytes a second", written, 0)
    report.note("idle: % of a core", f"{100 * cpu:.1f}")


def measure_watching(report: Report) -> None:
    endless = ["sample-en", "--name", "watched", "--threads", "1", "--epochs", "2000", "--detach"]
    subprocess.run([*WVTUI, "train", *endless], check=True, capture_output=True)
    try:
        for columns, rows in ((80, 24), (200, 50)):
            with started([*WVTUI, "watch", "watched"], columns, rows) as child:
                child.expect_exact("words/s", timeout=300)
                listen(child, 4)
                written, redraws, cpu = listen(child, WATCHED_SECONDS)
            report.at_most(f"watching at {columns}×{rows}: % of a core", 100 * cpu, 10)
            report.at_most(f"watching at {columns}×{rows}: kB a second", written / 1000, 10)
            report.at_most(f"watching at {columns}×{rows}: redraws a second", redraws, 4)
    finally:
        subprocess.run([*WVTUI, "stop", "watched"], check=True, capture_output=True)


def main() -> None:
    keep_bytecode()
    report = Report()
    with tempfile.TemporaryDirectory() as workspace:
        os.environ["WVTUI_HOME"] = workspace
        measure_start(report)
        measure_idling(report)
        measure_watching(report)
    report.finish()


if __name__ == "__main__":
    main()
