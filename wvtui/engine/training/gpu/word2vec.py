"""Skip-gram and CBOW with negative sampling, on a device."""

from functools import partial
from pathlib import Path

from wvtui.engine.training.algorithms.word2vec import Problem, ReferenceBackend
from wvtui.engine.training.gpu.launcher import Launcher
from wvtui.engine.training.gpu.self_test import Trial, trial_table, trial_text
from wvtui.engine.training.gpu.windowed import WindowedBackend
from wvtui.engine.training.settings import Settings
from wvtui.engine.training.update_frequency import word2vec_updates


def create_backend(problem: Problem, launcher: Launcher) -> WindowedBackend:
    kernel = partial(launcher.kernel("word2vec"), cbow=problem.cbow)
    updates = word2vec_updates(problem.sampling, pooled=problem.cbow)
    return WindowedBackend(
        launcher, kernel, problem.ids, problem.sampling, problem.tables(), updates
    )


def trial(settings: Settings, folder: Path) -> Trial:
    ids, sampling, spans = trial_text(settings)
    vectors, context = (trial_table(sampling.words, settings.dim, seed) for seed in (1, 2))
    problem = Problem(ids, sampling, settings.method.averages_context, vectors, context)
    return Trial(problem, spans, ReferenceBackend)
