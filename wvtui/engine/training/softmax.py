"""word2vec as the textbook has it: a full softmax over the vocabulary, in torch."""

from wvtui.engine.corpus.stream import Stream
from wvtui.engine.training import word2vec
from wvtui.engine.training.continuing import Start
from wvtui.engine.training.schedule import Schedule
from wvtui.engine.training.settings import Settings
from wvtui.engine.training.spans import SpanTrainer
from wvtui.engine.training.trainer import Trainer
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.limits import MAX_SOFTMAX_WORDS
from wvtui.engine.workspace.progress import Progress

_TORCH_BYTES = 500_000_000


def memory_needed(stream: Stream, words: int, settings: Settings) -> int:
    if words > MAX_SOFTMAX_WORDS:
        raise WvtuiError(
            f"The full softmax scores every word at every step, so it takes up to "
            f"{MAX_SOFTMAX_WORDS:,} words, and here are {words:,}. Raise --min-count, or use "
            "--objective negative or hierarchical."
        )
    return _TORCH_BYTES + 2 * word2vec.memory_needed(stream, words, settings)


def create_trainer(stream: Stream, settings: Settings, start: Start, progress: Progress) -> Trainer:
    from wvtui.engine.training.devices import torch_device
    from wvtui.engine.training.softmax_backend import SoftmaxBackend  # brings torch

    problem = word2vec.pose(stream, settings, start)
    counts = stream.counts[: problem.sampling.words]
    backend = SoftmaxBackend(problem, counts, torch_device(settings), settings.threads or 1)
    return SpanTrainer(Schedule.under(settings, len(stream.ids)), backend)
