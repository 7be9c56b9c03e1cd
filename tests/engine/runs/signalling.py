"""Launchers, such as torchrun or a batch script, whose processes a test signals and tracks."""

import signal
import subprocess
from contextlib import contextmanager, suppress

import psutil

from tests.support import wait_until
from wvtui.engine.library.opening import open_model
from wvtui.engine.runs.run import find_run
from wvtui.engine.runs.status import State
from wvtui.engine.storage.home import own_folder


class Launcher:
    def __init__(self, process):
        self.process, self._known = process, {psutil.Process(process.pid)}

    def family(self):
        """Its living processes, with orphans that were seen before."""
        for member in list(self._known):
            with suppress(psutil.NoSuchProcess):
                self._known.update(member.children(recursive=True))
        return list(filter(_lives, self._known))

    def signal_all(self, number):
        for member in self.family():
            with suppress(psutil.NoSuchProcess):
                member.send_signal(number)

    def wait_until_gone(self):
        wait_until(lambda: not self.family())
        return self.process.wait()


def _lives(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@contextmanager
def launched(command, **options):
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        launcher = Launcher(process)
        try:
            yield launcher
        finally:
            launcher.signal_all(signal.SIGKILL)


def progress_beyond(name, progress=0.0):
    """Wait until the run trains, and has come further than that. Returns how far."""
    wait_until((own_folder(name) / "status.json").exists)
    run = find_run(name)
    wait_until(lambda: (now := run.status()).state == State.TRAINING and now.progress > progress)
    return run.status().progress


def assert_stopped_without_loss(name, reached):
    status = find_run(name).status()
    assert (status.state, status.error) == (State.STOPPED, None)
    assert open_model(name).progress == status.progress >= reached
