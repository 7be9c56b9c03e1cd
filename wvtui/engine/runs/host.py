"""What may end a run on this host: a cluster's scheduler, or systemd at logout."""

import getpass
import os
import subprocess
from pathlib import Path

from wvtui.engine.training.distributed.torchrun import is_under_torchrun

_MEMBERSHIP = Path("/proc/self/cgroup")
_ASK_LOGIND = (
    *("busctl", "get-property", "org.freedesktop.login1", "/org/freedesktop/login1"),
    *("org.freedesktop.login1.Manager", "KillUserProcesses", "KillOnlyUsers", "KillExcludeUsers"),
)


def is_scheduled() -> bool:
    """Under SLURM or torchrun, a process that outlived its command would be killed."""
    return "SLURM_JOB_ID" in os.environ or is_under_torchrun()


def logout_warning() -> str | None:
    """A message with the remedy, if a run started from here would die at logout."""
    try:
        if "/session-" not in _MEMBERSHIP.read_text():
            return None
        answer = subprocess.run(_ASK_LOGIND, capture_output=True, text=True, timeout=2, check=True)
        kills, only, spared = answer.stdout.splitlines()
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
    user = f'"{getpass.getuser()}"'
    if user in spared or (spared == "as 0" and os.getuid() == 0):
        return None
    if not (kills == "b true" if only == "as 0" else user in only):
        return None
    return (
        "This host ends your processes when you log out (systemd's KillUserProcesses). To keep a "
        "run alive, run `loginctl enable-linger` once, and start wvtui with "
        "`systemd-run --user --scope wvtui …`. A run that was ended continues with `wvtui resume`."
    )
