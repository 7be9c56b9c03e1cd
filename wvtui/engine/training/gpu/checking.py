"""A short step on the device, beside the reference: a bad kernel or driver must not train."""

from dataclasses import replace
from functools import partial
from typing import Any

from wvtui.engine.training.algorithms import training_module
from wvtui.engine.training.gpu.discovery import summary
from wvtui.engine.training.gpu.launcher import Launcher
from wvtui.engine.training.gpu.self_test import disagreement
from wvtui.engine.training.settings import Settings

_SPACING = 8


def module_for(settings: Settings) -> Any:
    """The algorithm's module in this package, with `create_backend` and `trial`."""
    return training_module(settings.method.gpu_backend)


def fault_of(device: str, settings: Settings, *, fused: bool) -> str | None:
    """Why the device cannot be trusted with these settings, whose very kernel it tries."""
    try:
        launcher, module = Launcher.on(device, fused=fused), module_for(settings)
        crowded = replace(launcher, spacing=_SPACING, stiffness=0)
        return disagreement(
            partial(module.trial, settings), partial(module.create_backend, launcher=crowded)
        )
    except Exception as error:  # noqa: BLE001 (compilers and drivers fail in ways of their own)
        return summary(error)
