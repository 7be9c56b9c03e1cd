"""Which runs a sweep's options stand for."""

import pytest

from wvtui.engine.common.errors import UsageError
from wvtui.engine.training.grid import grid, parse_axes, refuse_unused


def labels(*texts, **fixed):
    return [point.label for point in grid(fixed, parse_axes(texts))]


def test_every_combination_comes_once_and_before_any_repeat():
    axes = parse_axes(["window=5, 15,05", "--algorithm=skipgram,glove"])
    points = grid({"dim": 8, "seed": 7}, axes, repeats=2)
    once = ["window=5 skipgram", "window=5 glove", "window=15 skipgram", "window=15 glove"]
    assert [point.label for point in points] == once * 2
    assert [point.settings.seed for point in points] == [7] * 4 + [8] * 4
    last = points[-1].settings
    assert (last.window, last.algorithm, last.dim) == (15, "glove", 8)


def test_a_setting_that_a_run_ignores_makes_no_second_run():
    assert labels("algorithm=cbow,glove", "negative=2,9") == [
        "cbow negative=2",
        "cbow negative=9",
        "glove",
    ]
    assert labels("phrases=no,yes", "phrase-threshold=0.3,1") == [
        "phrases=no",
        "phrases=yes phrase-threshold=0.3",
        "phrases=yes phrase-threshold=1",
    ]


def test_a_fixed_setting_is_for_the_runs_that_use_it():
    points = grid({"x_max": 50}, parse_axes(["algorithm=cbow,glove"]))
    refuse_unused(points, ["x_max"])
    assert points[1].settings.x_max == 50
    with pytest.raises(UsageError, match="use for --buckets"):
        refuse_unused(points, ["buckets"])


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["window"], "as in window=5,15,40"),
        (["windw=5,6"], "Did you mean window"),
        (["window=5,wide"], "whole number, not 'wide'"),
        (["window=5,0"], "at least 1"),
        (["window=5", "window=6"], "varied twice"),
        (["positional=maybe"], "yes or no"),
        (["threads=1,2"], "cannot be varied"),
        (["x-max=10,100"], "use for --x-max"),
        (["algorithm=fasttext", "min-n=3,9"], "--min-n 9 is above"),
        (
            [f"{name}={','.join(map(str, range(1, 100)))}" for name in ("dim", "window", "epochs")],
            "970,299 combinations",
        ),
    ],
)
def test_a_wrong_grid_is_refused_with_its_cause(texts, cause):
    with pytest.raises(UsageError, match=cause):
        labels(*texts)
