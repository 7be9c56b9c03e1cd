"""Hogwild threads: their kernels release the GIL, and share the tables without locks."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait

from wvtui.engine.training.schedule import Span, Spans
from wvtui.engine.training.trainer import LossSum, Tables, cpu_label

Worker = Callable[[int, int, int, float], LossSum]


class Hogwild:
    """A back end in which each worker has a thread, and takes the next span when it is free."""

    def __init__(self, workers: Sequence[Worker], tables: Callable[[], Tables]) -> None:
        self.device = cpu_label(len(workers))
        self._workers, self._tables = workers, tables
        self._pool = ThreadPoolExecutor(len(workers), "trainer")

    def train(self, spans: Spans) -> LossSum:
        """Learn every span once. What a worker raises is raised here."""
        queue = deque(spans)
        shares = [self._pool.submit(_drain, worker, queue) for worker in self._workers]
        try:
            return sum((share.result() for share in shares), LossSum())
        finally:
            queue.clear()
            wait(shares)  # kernels hold bare addresses, so none may outlive the tables

    def tables(self) -> Tables:
        return self._tables()


def _drain(worker: Worker, queue: deque[Span]) -> LossSum:
    loss_sum = LossSum()
    while True:
        try:
            span = queue.popleft()
        except IndexError:
            return loss_sum
        loss_sum += worker(*span)
