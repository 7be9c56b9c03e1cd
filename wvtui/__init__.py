"""A terminal workbench for word vectors. docs/python.md describes `load` and `train`."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wvtui.api.training import train
    from wvtui.api.vectors import WordVectors, load
    from wvtui.engine.common.errors import WvtuiError

__all__ = ["WordVectors", "WvtuiError", "load", "train"]

# Every command and job imports this package, so it loads nothing until it is asked.
_HOMES = {
    "WordVectors": "api.vectors",
    "WvtuiError": "engine.common.errors",
    "load": "api.vectors",
    "train": "api.training",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'wvtui' has no attribute '{name}'")
    return getattr(importlib.import_module(f"wvtui.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
