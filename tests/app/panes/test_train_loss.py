"""The loss curve shows the part that is still moving."""

import csv
import math
from itertools import pairwise

import numpy as np
import pytest

from tests.app.driving import workbench
from tests.recorded import recorded_run
from wvtui.app.panes.train.loss_axis import highest_cut_off, loss_axis
from wvtui.app.widgets.chart import Axis, Series

PROGRESS = np.linspace(0.001, 1, 200)
FALLING = 2.4 - 0.15 * PROGRESS + 1.8 * np.exp(-60 * PROGRESS)


def curve(losses, points=None):
    return Series(list(PROGRESS[:points]), list(losses[:points]))


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("scale", [1, 0.02], ids=["word2vec", "glove"])
def test_what_follows_a_steep_start_fills_the_axis(log, scale):
    curves = [curve(FALLING * scale)]
    axis = loss_axis(curves, Axis(log=log))
    (bottom, top), later = axis.span, axis.placed(FALLING[40:] * scale)
    assert bottom <= later.min() and later.max() <= top
    assert np.ptp(later) > 0.7 * (top - bottom)
    assert highest_cut_off(curves, axis) == FALLING[0] * scale


@pytest.mark.parametrize(
    "losses",
    [2 + PROGRESS, 3 - PROGRESS, FALLING + np.exp(40 * (PROGRESS - 0.9)), FALLING[:3], [2.0] * 9],
    ids=["rising", "falling evenly", "diverging", "just begun", "flat"],
)
def test_nothing_else_is_cut_off(losses):
    curves = [curve(losses, len(losses))]
    assert highest_cut_off(curves, loss_axis(curves, Axis())) is None


def test_a_late_spike_and_a_young_run_over_an_old_one_stay_in_view():
    spiked = FALLING + 0.5 * (np.arange(200) == 150)
    assert loss_axis([curve(spiked)], Axis()).span[1] >= spiked[150]
    assert loss_axis([curve(FALLING), curve(FALLING, 8)], Axis()).span[1] >= FALLING[2]


def test_a_loss_of_zero_or_infinity_has_no_say_on_a_log_axis():
    losses = [*FALLING[:-2], 0, math.inf]
    assert np.isfinite(loss_axis([curve(losses)], Axis(log=True)).span).all()


def test_the_axis_rarely_changes_while_a_run_trains():
    noisy, axes = FALLING + np.random.default_rng(0).normal(0, 0.01, 200), [Axis()]
    for points in range(4, 201):
        axes.append(loss_axis([curve(noisy, points)], Axis(), is_training=True, shown=axes[-1]))
        assert axes[-1].span[0] <= noisy[points - 1] <= axes[-1].span[1]
    assert sum(one != other for one, other in pairwise(axes)) < len(axes) / 10


async def test_a_start_that_is_cut_off_is_marked_can_be_shown_and_is_saved():
    recorded_run([])
    async with workbench(watch="far") as user:
        await user.sees("[┫┃]▲", "▲ 4; z for all", r"2\.2 ┫")
        with (await user.saves("loss.csv")).open(encoding="utf-8-sig") as file:
            assert float(next(csv.DictReader(file))["loss"]) == 4
        await user.press("z")
        await user.sees(r" 4 ┫")
        assert "▲" not in user.screen
