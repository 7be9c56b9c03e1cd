"""Starting our own child processes, and telling whether one still lives."""

import os
import socket
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import psutil

_ROOT = Path(__file__).parents[3]


def spawn(module: str, *arguments: str, **options: Any) -> subprocess.Popen[bytes]:
    """Run a module in a new interpreter and session, out of the terminal's reach.

    `multiprocessing` will not do: its spawn fails inside Textual, and a fork breaks numba.
    """
    environment = os.environ | options.pop("env", {})
    if (_ROOT / "pyproject.toml").exists():  # a checkout need not be installed
        searched = (str(_ROOT), environment.get("PYTHONPATH"))
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, searched))
    # -P: a student's own `random.py` in the working folder must not be imported.
    command = [sys.executable, "-P", "-m", module, *arguments]
    return subprocess.Popen(command, env=environment, start_new_session=True, **options)


@dataclass(frozen=True)
class Process:
    host: str
    pid: int
    started: float
    """Seconds after boot, which setting the clock cannot shift. It exposes a reused pid."""
    scope: str
    """The user and the pid namespace. Beyond them, the system may hide a process."""

    @classmethod
    def of(cls, pid: int) -> Self:
        started = psutil.Process(pid).create_time() - psutil.boot_time()
        return cls(socket.gethostname(), pid, round(started, 2), _scope())

    @property
    def is_visible(self) -> bool:
        return (self.host, self.scope) == (socket.gethostname(), _scope())

    @property
    def is_running(self) -> bool:
        """Only meaningful if the process is visible."""
        try:
            same = abs(self.of(self.pid).started - self.started) < 1.5
            return same and psutil.Process(self.pid).status() != psutil.STATUS_ZOMBIE
        except psutil.Error:
            return False


NOBODY = Process("", 0, 0, "")


def _scope() -> str:
    namespace = Path("/proc/self/ns/pid")
    return f"{os.getuid()} {namespace.readlink() if namespace.is_symlink() else ''}".strip()
