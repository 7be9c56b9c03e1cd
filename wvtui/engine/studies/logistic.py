"""Multinomial logistic regression, by L-BFGS in torch."""

from itertools import count

import torch
from torch.nn.functional import cross_entropy

from wvtui.engine.common.progress import Progress

WEIGHT_DECAY = 1e-5
_MOST_STEPS = 300
_BLOCK_VALUES = 1 << 22


def fit(features: torch.Tensor, classes: torch.Tensor, progress: Progress) -> torch.nn.Linear:
    """Minimises the mean cross-entropy + WEIGHT_DECAY × |weights|² / 2."""
    layer = torch.nn.Linear(features.shape[1], int(classes.max()) + 1)
    for parameter in layer.parameters():
        torch.nn.init.zeros_(parameter)
    optimiser = torch.optim.LBFGS(
        layer.parameters(),
        max_iter=_MOST_STEPS,
        history_size=10,
        line_search_fn="strong_wolfe",
        tolerance_change=0,
    )
    height, passes = _height(layer), count(1)

    def loss() -> torch.Tensor:
        progress(f"fitting, pass {next(passes)}", None)
        optimiser.zero_grad()
        total = WEIGHT_DECAY * layer.weight.square().sum() / 2
        total.backward()
        for rows, wanted in zip(features.split(height), classes.split(height), strict=True):
            part = cross_entropy(layer(rows), wanted, reduction="sum") / len(features)
            part.backward()
            total = total.detach() + part.detach()
        return total

    optimiser.step(loss)
    return layer


@torch.no_grad()
def predict(layer: torch.nn.Linear, features: torch.Tensor) -> torch.Tensor:
    return torch.cat([layer(rows).argmax(dim=1) for rows in features.split(_height(layer))])


def _height(layer: torch.nn.Linear) -> int:
    """So many rows at once, since all scores of all rows may not fit into memory."""
    return max(1, _BLOCK_VALUES // layer.out_features)
