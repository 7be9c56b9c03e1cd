"""Many CPU threads on a machine that has few. They take turns, from one exchange to the next."""

from collections import deque
from contextlib import AbstractContextManager
from unittest.mock import patch

from wvtui.engine.corpus.stream import Stream
from wvtui.engine.training.cpu.hogwild import Hogwild
from wvtui.engine.training.sampling import Sampling
from wvtui.engine.training.schedule import Spans
from wvtui.engine.training.settings import Settings
from wvtui.engine.training.trainer import LossSum
from wvtui.engine.training.update_frequency import kept_share


def taking_turns(stream: Stream, settings: Settings) -> AbstractContextManager:
    """A worker's hot rows then lack what all the others have learnt since its last turn."""
    steps_a_token = kept_share(Sampling.under(settings, stream))

    def train(team: Hogwild, spans: Spans) -> LossSum:
        *_, period = team._workers[0].__self__._hot.plan
        tokens = int(period / steps_a_token)
        waiting, turns, loss_sum = (
            deque(spans),
            deque((one, None) for one in team._workers),
            LossSum(),
        )
        while turns:
            worker, span = turns.popleft()
            if span or waiting:
                start, stop, key, rate = span or waiting.popleft()
                end = min(start + tokens, stop)
                loss_sum += worker(start, end, key, rate)
                turns.append((worker, (end, stop, key, rate) if end < stop else None))
        return loss_sum

    return patch.object(Hogwild, "train", train)
