"""The full softmax's steps: dense products on small batches of centre words."""

import numpy as np
import torch

from wvtui.engine.training.algorithms.word2vec import Problem
from wvtui.engine.training.cpu.subsampling import Subsampler
from wvtui.engine.training.schedule import Spans
from wvtui.engine.training.trainer import LossSum, Tables

_MOST_CENTRES = 256

Rows = tuple[torch.Tensor, torch.Tensor]
"""Words by centre, and a 1 or 0 for each: whether it is there, or padding."""


class SoftmaxBackend:
    def __init__(self, problem: Problem, counts: np.ndarray, device: str, threads: int) -> None:
        self.device = f"{device}, torch"
        self.copies_tables = device != "cpu"
        torch.set_num_threads(threads)
        self._cbow, self._subsampler = problem.cbow, Subsampler(problem.ids, problem.sampling)
        self._vectors, self._context = (
            torch.tensor(table, device=device) for table in (problem.vectors, problem.context)
        )
        # A batch's steps are summed, so even the commonest word should be in it only about once.
        kept = counts * problem.sampling.keep[:-1].astype(np.float64)
        self._batch = int(min(kept.sum() / kept.max(), _MOST_CENTRES))

    def train(self, spans: Spans) -> LossSum:
        loss_sum = LossSum()
        for start, stop, key, rate in spans:
            words, around, present = (
                torch.from_numpy(part).to(self._vectors.device)
                for part in self._subsampler.windows(start, stop, key)
            )
            losses = []
            for at in range(0, len(words), self._batch):
                rows = slice(at, at + self._batch)
                centres = (words[rows, None], torch.ones_like(present[rows, :1]))
                contexts = (around[rows], present[rows])
                sides = (contexts, centres) if self._cbow else (centres, contexts)
                losses.append(learn(self._vectors, self._context, *sides, rate))
            if losses:
                loss = float(torch.stack(losses).cpu().double().sum())
                loss_sum += LossSum(loss, len(words) if self._cbow else int(present.sum()))
        return loss_sum

    def tables(self) -> Tables:
        return {"vectors": self._vectors.cpu().numpy(), "context": self._context.cpu().numpy()}


def learn(
    vectors: torch.Tensor, context: torch.Tensor, inputs: Rows, targets: Rows, rate: float
) -> torch.Tensor:
    """One step down  −Σ log softmax(context · mean of the inputs)[target]; returns that loss."""
    (words, has_word), (wanted, has_target) = inputs, targets
    means = (vectors[words] * has_word[..., None]).sum(1) / has_word.sum(1, keepdim=True)
    log_probabilities = torch.log_softmax(means @ context.T, dim=1)
    loss = -(log_probabilities.gather(1, wanted) * has_target).sum()
    errors = log_probabilities.exp_().mul_(-has_target.sum(1, keepdim=True))
    errors.scatter_add_(1, wanted, has_target)
    moves = (errors @ context)[:, None] * has_word[..., None]
    context.addmm_(errors.T, means, alpha=rate)
    vectors.index_add_(0, words.flatten(), moves.flatten(0, 1), alpha=rate)
    return loss
