"""word2vec as the textbook has it: a full softmax over the vocabulary, in torch."""

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.limits import MAX_SOFTMAX_WORDS
from wvtui.engine.common.progress import Progress
from wvtui.engine.corpus.stream import Stream
from wvtui.engine.training.algorithms import word2vec
from wvtui.engine.training.fine_tuning import Start
from wvtui.engine.training.gpu.device_selection import place
from wvtui.engine.training.schedule import Schedule
from wvtui.engine.training.settings import Settings
from wvtui.engine.training.trainer import SpanTrainer, Trainer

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
    from wvtui.engine.training.algorithms.softmax_backend import SoftmaxBackend  # brings torch

    problem = word2vec.build_problem(stream, settings, start)
    counts = stream.counts[: problem.sampling.words]
    backend = SoftmaxBackend(problem, counts, place(settings).device, settings.threads or 1)
    return SpanTrainer(Schedule.under(settings, len(stream.ids)), backend)
