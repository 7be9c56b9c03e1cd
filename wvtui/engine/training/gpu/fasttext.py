"""fastText on a device."""

from functools import partial
from pathlib import Path

import numpy as np

from wvtui.engine.training.algorithms.fasttext import Problem, ReferenceBackend
from wvtui.engine.training.gpu.launcher import Launcher
from wvtui.engine.training.gpu.self_test import Trial, trial_table, trial_text
from wvtui.engine.training.gpu.weights import upload
from wvtui.engine.training.gpu.windowed import WindowedBackend
from wvtui.engine.training.settings import Settings
from wvtui.engine.training.update_frequency import fasttext_updates


def create_backend(problem: Problem, launcher: Launcher) -> WindowedBackend:
    members, starts = (
        upload(problem.members, launcher.device),
        upload(problem.starts, launcher.device),
    )
    kernel = partial(launcher.kernel("fasttext"), members=members, starts=starts)
    updates = fasttext_updates(
        problem.sampling, problem.members, problem.starts, len(problem.inputs)
    )
    return WindowedBackend(
        launcher, kernel, problem.ids, problem.sampling, problem.tables(), updates
    )


def trial(settings: Settings, folder: Path) -> Trial:
    ids, sampling, spans = trial_text(settings)
    words, generator = sampling.words, np.random.default_rng(0)
    starts = np.append(0, generator.integers(1, 20, words).cumsum())
    members = generator.integers(words, 4 * words, starts[-1]).astype(np.uint32)
    members[starts[:-1]] = np.arange(words)
    inputs, context = trial_table(4 * words, settings.dim, 1), trial_table(words, settings.dim, 2)
    problem = Problem(ids, sampling, inputs, context, members, starts, np.arange(3 * words))
    return Trial(problem, spans, ReferenceBackend)
