"""GloVe: every program takes both directions of a pair."""

import torch
from torch import Tensor
from torch.nn.functional import embedding

from wvtui.engine.training.algorithms.glove import CONTEXT, WORD, WORD_SQUARES
from wvtui.engine.training.gpu.glove import PairChunk
from wvtui.engine.training.gpu.plain.block import lockstep


def learn_chunk(state: Tensor, chunk: PairChunk, programs: int) -> Tensor:
    loss_sum = torch.zeros((programs, 2), device=state.device)
    for pairs, is_busy in lockstep(len(chunk.weights), programs, 4, state.device):
        words = chunk.words[pairs].long()
        mirrored = words.flip(2)
        rows = torch.stack((4 * words + WORD, 4 * mirrored + CONTEXT), 2)
        live = (is_busy & (chunk.weights[pairs] > 0))[..., None].repeat(1, 1, 2)
        live[..., 1] &= words[..., 0] != words[..., 1]
        weights, log_counts = chunk.weights[pairs][..., None] * live, chunk.log_counts[pairs]
        for step, numbers in enumerate(rows):  # numbers[program, word or context, direction]
            values = embedding(numbers, state)
            errors = (values[:, 0] * values[:, 1]).sum(2) - log_counts[step, :, None]
            slopes = weights[step] * errors
            gradients = (values.flip(1) * slopes[:, None, :, None]).flatten(0, 2)
            squares, moving = gradients.square(), numbers.flatten()
            roots = (embedding(moving + WORD_SQUARES, state) + squares).rsqrt_()
            state.index_add_(0, moving + WORD_SQUARES, squares)
            state.index_add_(0, moving, roots.mul_(gradients).neg_())
            loss_sum[:, 0] += (slopes * errors).sum(1) / 2
        loss_sum[:, 1] += live.sum((0, 2))
    return loss_sum
