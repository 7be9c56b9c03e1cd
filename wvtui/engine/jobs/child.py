"""Short jobs in a child process, which keeps numba and torch out of the caller.

A job is a function, named as `module:function`, that takes JSON values and `progress`, and
returns a JSON value. Unlike a run, a job ends with its caller.
"""

import importlib
import json
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from typing import IO, Any

from wvtui.engine.common.errors import WvtuiError, explained
from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.jobs.processes import spawn

_REPORT_SECONDS = 0.1
_CLEANUP_SECONDS = 1.0


class JobCrashed(WvtuiError):
    """The child died without an answer, as on an illegal instruction or for lack of memory."""


def run_job(function: str, progress: Progress = silent, **arguments: Any) -> Any:
    """Wait for a job. `progress` is called ten times a second, and cancels it by raising."""
    with tempfile.TemporaryFile() as log:
        child = spawn(__name__, function, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log)
        assert child.stdin and child.stdout
        try:
            with suppress(BrokenPipeError):  # the log will tell
                child.stdin.write(json.dumps(arguments).encode() + b"\n")
                child.stdin.flush()
            outcome = _await_outcome(child.stdout, progress)
        finally:
            _end(child)
        if "result" in outcome:
            return outcome["result"]
        if "error" in outcome:
            raise WvtuiError(outcome["error"])
        log.seek(0)
        last_words = log.read().decode(errors="replace").strip().rpartition("\n")[2]
    cause = signal.strsignal(-child.returncode) if child.returncode < 0 else last_words
    raise JobCrashed(f"The background job ended without an answer: {cause}.")


def _await_outcome(pipe: IO[bytes], progress: Progress) -> dict[str, Any]:
    messages: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()

    def listen() -> None:
        with pipe, suppress(ValueError):  # a last line that was cut off
            for line in pipe:
                messages.put(json.loads(line))
        messages.put({})

    threading.Thread(target=listen, daemon=True).start()
    message: dict[str, Any] = {"phase": "starting", "done": None}
    while "phase" in message:
        progress(message["phase"], message["done"])
        with suppress(queue.Empty):
            message = messages.get(timeout=_REPORT_SECONDS)
    return message


def _end(child: subprocess.Popen[bytes]) -> None:
    assert child.stdin
    with suppress(BrokenPipeError):
        child.stdin.close()
    try:
        child.wait(_CLEANUP_SECONDS)
    except subprocess.TimeoutExpired:
        child.kill()
        child.wait()


def _serve(function: str) -> None:
    # What libraries print must not mix with the messages.
    channel = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    arguments = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=_end_with_caller, daemon=True).start()
    reported = ("", 0.0)

    def progress(phase: str, done: float | None) -> None:
        nonlocal reported
        if phase != reported[0] or time.monotonic() - reported[1] >= _REPORT_SECONDS:
            reported = (phase, time.monotonic())
            print(json.dumps({"phase": phase, "done": done}), file=channel)

    module, _, name = function.partition(":")
    try:
        with explained():
            job = getattr(importlib.import_module(module), name)
            outcome = {"result": job(progress=progress, **arguments)}
    except WvtuiError as error:
        outcome = {"error": str(error)}
    print(json.dumps(outcome), file=channel)
    os._exit(0)  # tearing numba or torch down would keep the caller waiting


def _end_with_caller() -> None:
    """The input closes when the caller cancels or dies. Unwinding removes half-made files."""
    os.read(0, 1)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)  # wakes it if blocked
    time.sleep(10 * _CLEANUP_SECONDS)
    os._exit(1)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    _serve(sys.argv[1])
