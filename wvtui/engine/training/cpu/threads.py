"""Plain threads around kernels that release the GIL."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

from wvtui.engine.training.trainer import Tally

Worker = Callable[..., Tally]


class Team:
    """Each worker has a thread, and takes the next task as soon as it is free."""

    def __init__(self, workers: Sequence[Worker]) -> None:
        self._workers = workers
        self._pool = ThreadPoolExecutor(len(workers), "trainer")

    def work(self, tasks: Iterable[tuple[Any, ...]]) -> Tally:
        """Do every task once. What a worker raises is raised here."""
        queue = deque(tasks)
        shares = [self._pool.submit(_drain, worker, queue) for worker in self._workers]
        try:
            return sum((share.result() for share in shares), Tally())
        finally:
            queue.clear()
            wait(shares)  # kernels hold bare addresses, so none may outlive the tables


def _drain(worker: Worker, queue: deque[tuple[Any, ...]]) -> Tally:
    tally = Tally()
    while True:
        try:
            task = queue.popleft()
        except IndexError:
            return tally
        tally += worker(*task)
