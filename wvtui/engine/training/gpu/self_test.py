"""A short step on the device beside the reference, so that a bad kernel or driver never trains.

The steps are so small that their order does not matter. So a device may take them in many programs
at once, and must still arrive where the reference does.
Few words fill many programs, and an update that is lost between two of them shows.
"""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from wvtui.engine.corpus.stream import BREAK
from wvtui.engine.training.algorithms import training_module
from wvtui.engine.training.gpu.discovery import summary
from wvtui.engine.training.sampling import Sampling
from wvtui.engine.training.schedule import Spans
from wvtui.engine.training.settings import Settings
from wvtui.engine.training.tables import copied_table

TRIAL_WORDS = 100
TRIAL_RATE = 1e-4

_TOKENS, _SPACING = 300, 8
_TOLERANCE = 0.03


@dataclass(frozen=True, eq=False)
class Trial:
    problem: Any
    spans: Spans
    reference: Callable[[Any], Any]


def disagreement(pose: Callable[[Path], Trial], create_backend: Callable[[Any], Any]) -> str | None:
    """How a back end departs from the reference, if it does. `pose` is given a scratch folder."""
    with tempfile.TemporaryDirectory() as folder:
        untouched, known, tried = (pose(Path(folder)) for _ in range(3))
        reference, backend = known.reference(known.problem), create_backend(tried.problem)
        wanted, loss_sum = reference.train(known.spans), backend.train(tried.spans)
    if loss_sum.examples != wanted.examples:
        return f"it saw {loss_sum.examples} examples where the reference saw {wanted.examples}"
    if not abs(loss_sum.loss / wanted.loss - 1) < _TOLERANCE:
        return f"its loss is {loss_sum.loss:.4g} where the reference's is {wanted.loss:.4g}"
    for name, before in untouched.problem.tables().items():
        right = reference.tables()[name]
        error = np.linalg.norm(backend.tables()[name] - right) / np.linalg.norm(right - before)
        if not error < _TOLERANCE:
            return f"its update of the table '{name}' is {error:.0%} off the reference's"
    return None


def trial_text(settings: Settings) -> tuple[np.ndarray, Sampling, Spans]:
    """Repeated words, dropped words, words below min-count, line ends, and two spans."""
    generator, window = np.random.default_rng(0), settings.window or 5
    counts = 10_000 // np.arange(1, TRIAL_WORDS + 11)
    ids = generator.choice(len(counts), _TOKENS, p=counts / counts.sum()).astype(np.uint32)
    ids[generator.random(_TOKENS) < 0.04] = BREAK
    ids[-1] = BREAK
    sampling = Sampling.of(
        counts[:TRIAL_WORDS], window=window, negative=settings.negative, sample=0.02
    )
    crowding = max(min(window, 15) * (1 + settings.negative) / 30, 1) ** 0.5
    return ids, sampling, trial_spans(_TOKENS, TRIAL_RATE / crowding)


def trial_spans(length: int, rate: float) -> Spans:
    cut = length // 3
    keys, rates = np.array([2**64 - 3, 7], np.uint64), np.array([rate, rate / 2], np.float32)
    return Spans(np.array([cut, 0]), np.array([length, cut]), keys, rates)


def trial_table(rows: int, dim: int, seed: int) -> np.ndarray:
    """Rows share a direction, so that scores are about ±1 in any dimension."""
    generator = np.random.default_rng(seed)
    shared = generator.normal(size=(rows, 1))
    return copied_table((shared + generator.normal(size=(rows, dim))) / np.sqrt(dim))


def module_for(settings: Settings) -> Any:
    """The algorithm's module in this package, with `create_backend` and `trial`."""
    return training_module(settings.method.gpu_backend)


def fault_of(device: str, settings: Settings, *, fused: bool) -> str | None:
    """Why the device cannot be trusted with these settings, whose very kernel it tries."""
    try:
        from wvtui.engine.training.gpu.launcher import Launcher  # brings torch

        launcher, module = Launcher.on(device, fused=fused), module_for(settings)
        crowded = replace(launcher, spacing=_SPACING, stiffness=0)
        return disagreement(
            partial(module.trial, settings), partial(module.create_backend, launcher=crowded)
        )
    except Exception as error:  # noqa: BLE001 (compilers and drivers fail in ways of their own)
        return summary(error)
