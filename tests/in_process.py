"""Runs the command line in the test's process, with the surroundings of a process of its own."""

import atexit
import gc
import os
import subprocess
import sys
import tempfile
import threading
import warnings
from contextlib import ExitStack, chdir, contextmanager, suppress
from functools import cache
from unittest.mock import patch

from wvtui.cli.main import main

_CACHED_FUNCTION = type(cache(len))


def run_main(arguments, input="", env=None, cwd="."):
    """What `subprocess.run` would return. An exception that escapes `main` fails the test."""
    with ExitStack() as stack:
        out, err = (stack.enter_context(tempfile.TemporaryFile("w+")) for _ in range(2))
        with (
            _environment(os.environ.copy() if env is None else env),
            chdir(cwd),
            patch.object(sys, "argv", ["wvtui", *arguments]),
            _pipe_of(input) as piped,
            _redirected("stdin", piped),
            _redirected("stdout", out),
            _redirected("stderr", err),
            _warnings_printed(),
        ):
            code = _exit_code()
        out.seek(0)
        err.seek(0)
        return subprocess.CompletedProcess(arguments, code, out.read(), err.read())


def clear_caches():
    """Empty every `functools` cache at the top of the package's modules."""
    for name, module in list(sys.modules.items()):
        if name.startswith("wvtui."):
            for value in list(vars(module).values()):
                if type(value) is _CACHED_FUNCTION:
                    value.cache_clear()


def _exit_code():
    clear_caches()
    try:
        main()
    except SystemExit as ended:
        return ended.code or 0
    finally:
        clear_caches()
        atexit.unregister(gc.freeze)  # Triton would report leaks when pytest ends
    return 0


def _environment(variables):
    too_late = [name for name, _ in variables.items() - os.environ.items() if name[:6] == "PYTHON"]
    assert not too_late, f"Only a new interpreter reads {too_late}. Use wvtui_process."
    return patch.dict(os.environ, variables, clear=True)


@contextmanager
def _pipe_of(text):
    """A real pipe, since a command must not count on reading its input twice."""
    reading, writing = os.pipe()

    def feed():
        with suppress(BrokenPipeError), os.fdopen(writing, "wb") as pipe:
            pipe.write(text.encode())

    threading.Thread(target=feed, daemon=True).start()
    with os.fdopen(reading, "rb") as pipe:
        yield pipe


@contextmanager
def _redirected(name, file):
    """The descriptor changes too, for compiled libraries and child processes."""
    number = ("stdin", "stdout", "stderr").index(name)
    usual = os.dup(number)
    os.dup2(file.fileno(), number)
    # It stays open, because a library that is imported meanwhile may keep it for its log.
    stream = open(number, "w" if number else "r", 1 if number == 2 else -1, closefd=False)  # noqa: SIM115
    try:
        with patch.object(sys, name, stream):
            yield
    finally:
        stream.flush()
        os.dup2(usual, number)
        os.close(usual)


@contextmanager
def _warnings_printed():
    """Warnings and a thread's traceback go where users would see them, and not to pytest."""

    def show(message, category, filename, lineno, file=None, line=None):
        sys.stderr.write(warnings.formatwarning(message, category, filename, lineno, line))

    with warnings.catch_warnings(), patch.object(threading, "excepthook", threading.__excepthook__):
        warnings.showwarning = show
        for hidden in (DeprecationWarning, PendingDeprecationWarning, ResourceWarning):
            warnings.simplefilter("ignore", hidden)
        yield
