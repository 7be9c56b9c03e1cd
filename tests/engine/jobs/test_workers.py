import itertools
import os
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest

from tests.support import wait_until
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.jobs import workers as module
from wvtui.engine.jobs.workers import Workers


@pytest.fixture
def at_once(monkeypatch):
    monkeypatch.setattr(module, "SECONDS_WITHOUT_PROCESSES", 0)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("count", [1, 2, 5])
def test_exactly_so_many_tasks_run_at_once_and_results_keep_their_order(count):
    together, threads = threading.Barrier(count, timeout=20), set()

    def task(number):
        threads.add(threading.get_ident())
        if number < count:
            together.wait()
        return -number

    with Workers(count) as workers:
        assert list(workers.map(task, range(50))) == [-number for number in range(50)]
    assert len(threads) == count


def test_few_items_are_taken_ahead():
    numbers = itertools.count()
    with Workers(3) as workers:
        assert next(workers.map(abs, numbers)) == 0
    assert next(numbers) < 10


def test_an_earlier_task_fails_before_a_later_item_does():
    def items():
        yield from (1, 0)
        raise WvtuiError("later")

    with Workers(4) as workers:
        with pytest.raises(ZeroDivisionError):
            list(workers.map(lambda number: 1 / number, items()))
        with pytest.raises(WvtuiError, match="later"):
            list(workers.map(abs, items()))


def test_little_work_or_one_worker_starts_no_process(monkeypatch):
    with Workers(4) as workers:
        assert workers.in_process(os.getpid) == os.getpid()
    monkeypatch.setattr(module, "SECONDS_WITHOUT_PROCESSES", 0)
    with Workers(1) as workers:
        assert workers.in_process(os.getpid) == os.getpid()


def test_a_process_passes_on_its_errors_and_ends_with_the_block(at_once):
    with Workers(2) as workers:
        with pytest.raises(ValueError, match="invalid literal"):
            workers.in_process(int, "x")
        assert (pid := workers.in_process(os.getpid)) != os.getpid()
    assert has_ended(pid)


def test_a_killed_process_is_a_clear_error(at_once):
    with Workers(2) as workers, pytest.raises(WvtuiError, match=r"without an answer \(Killed"):
        workers.in_process(signal.raise_signal, signal.SIGKILL)


def test_where_no_process_may_start_the_work_is_done_here(at_once, monkeypatch):
    def refuse(*_, **__):
        raise BlockingIOError

    monkeypatch.setattr("wvtui.engine.jobs.processes.spawn", refuse)
    with Workers(2) as workers:
        assert workers.in_process(os.getpid) == os.getpid()


def test_an_interruption_does_not_wait_for_a_busy_process(at_once):
    with pytest.raises(KeyboardInterrupt), Workers(2) as workers:
        pid = workers.in_process(os.getpid)
        sleeping = workers.submit(workers.in_process, time.sleep, 10_000)
        while workers._idle:
            time.sleep(0.01)
        raise KeyboardInterrupt
    assert has_ended(pid)
    assert isinstance(sleeping.exception(), WvtuiError)


def test_an_interruption_ends_a_task_that_waits_for_tasks_of_its_own():
    has_submitted = threading.Event()

    def outer():
        inner = workers.submit(abs, 1)
        has_submitted.set()
        wait_until(lambda: not workers._waiting)
        workers.result(inner)

    with pytest.raises(KeyboardInterrupt), Workers(2) as workers:
        waiting = workers.submit(outer)
        has_submitted.wait()
        raise KeyboardInterrupt
    assert waiting.exception(timeout=0)


UNGUARDED = """
import os
from wvtui.engine.jobs import workers
workers.SECONDS_WITHOUT_PROCESSES = 0
print(workers.Workers(2).in_process(os.getpid), flush=True)
os.kill(os.getpid(), 9)
"""


def test_an_unguarded_script_runs_once_and_leaves_no_process_even_if_killed(tmp_path):
    (script := tmp_path / "script.py").write_text(UNGUARDED)
    # The output ends only when the child, which shares it, has gone too.
    ran = subprocess.run([sys.executable, script], capture_output=True, env=environment())
    assert (ran.returncode, ran.stderr) == (-signal.SIGKILL, b"")
    assert int(ran.stdout) != os.getpid()


def environment():
    return os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}


def test_prefetching_reports_in_the_callers_thread_and_stops_when_closed():
    reported, closed = [], []

    def make(report):
        try:
            for number in itertools.count():
                report("reading", None)
                yield number
        finally:
            closed.append(threading.get_ident())

    with Workers(4) as workers:
        items = workers.prefetched(make, lambda *_: reported.append(threading.get_ident()), 2)
        assert list(itertools.islice(items, 20)) == list(range(20))
        items.close()
        assert len(closed) == 1
    assert set(reported) == {threading.get_ident()} != set(closed)
