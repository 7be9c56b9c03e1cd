"""A preset names a recipe. It is no setting itself: a run stores the values that it stands for."""

from collections.abc import Mapping
from typing import Any

from wvtui.engine.common.errors import UsageError
from wvtui.engine.common.options import Option
from wvtui.engine.training.algorithms import METHOD_SETTINGS

PRESETS: dict[str, dict[str, Any]] = {"best": {"algorithm": "ensemble", "dim": 200}}

PRESET = Option(
    "preset",
    str,
    None,
    "best: the recipe with the best neighbours and scores, an ensemble of 200 dimensions. "
    "It trains on the CPU, about six times as long as skip-gram.",
    choices=tuple(PRESETS),
    unset="none",
)


def with_preset(given: Mapping[str, Any]) -> dict[str, Any]:
    """The given settings over those of their preset, which sets aside any inherited recipe."""
    settings = {name: value for name, value in given.items() if name != PRESET.name}
    if given.get(PRESET.name) is None:
        return settings
    name = PRESET.parse(given[PRESET.name])
    preset = PRESETS[name]
    if settings.get("algorithm") not in (None, preset["algorithm"]):
        raise UsageError(f"--preset {name} chooses the algorithm, so leave out --algorithm.")
    defaults = dict.fromkeys(METHOD_SETTINGS)
    return (
        defaults | preset | {name: value for name, value in settings.items() if value is not None}
    )


def preset_of(algorithm: str) -> str | None:
    """The preset that trains with this algorithm."""
    return next((name for name in PRESETS if PRESETS[name]["algorithm"] == algorithm), None)
