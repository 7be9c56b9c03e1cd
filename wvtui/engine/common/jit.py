"""Compiles numba kernels once per user and CPU, and keeps them.

Only this module uses what numba does not document: `numba.config`, and the options that leave out
wrappers. pyproject.toml therefore pins the versions that were tested.
"""

import gc
import hashlib
import inspect
import os
import pickle
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite.binding
import numba
import platformdirs

Function = Callable[..., Any]

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def step(function: Function) -> Function:
    """A part of a kernel, which is compiled into each kernel of its folder that calls it."""
    compiled: Function = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
    return compiled


def kernel(*arguments: Any) -> Callable[[Function], Function]:
    """Compile a function for these argument types at import, or load it from the cache."""

    def build(function: Function) -> Function:
        folder = _cache_folder(Path(inspect.getfile(function)).parent)
        try:
            return _compile(function, arguments, folder)
        except (EOFError, pickle.UnpicklingError):  # an entry that was cut off
            shutil.rmtree(folder, ignore_errors=True)
            return _compile(function, arguments, folder)
        except OSError:  # the cache's disk is full
            return _compile(function, arguments, None)

    return build


def array(dtype: str, dimensions: int = 1, *, writable: bool = False) -> Any:
    """The type of a contiguous array argument. Unless writable, it accepts mapped files."""
    return numba.types.Array(getattr(numba, dtype), dimensions, "C", readonly=not writable)


def cpu_features() -> str:
    """The features that numba compiles for, as in `+avx2,-avx512f`."""
    if numba.config.CPU_FEATURES is not None:  # NUMBA_CPU_FEATURES, or NUMBA_CPU_NAME=generic
        return str(numba.config.CPU_FEATURES)
    with suppress(RuntimeError):  # LLVM cannot tell them on every platform
        if numba.config.ENABLE_AVX:
            return str(llvmlite.binding.get_host_cpu_features().flatten())
    return ""


def _cache_folder(package: Path) -> Path:
    """numba only watches a kernel's own file, so the folder's name stands for all its neighbours.

    The cache holds executable code, and so stays out of the workspace, which may be shared.
    """
    sources = hashlib.sha256(numba.__version__.encode())
    for path in (Path(__file__), *sorted(package.glob("*.py"))):
        sources.update(path.read_bytes())
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("wvtui")
    return Path(root) / "kernels" / sources.hexdigest()[:16]


def _compile(function: Function, arguments: tuple[Any, ...], folder: Path | None) -> Function:
    if folder:
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
    cache = folder is not None and os.access(folder, os.W_OK)
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    gc.disable()  # it would take a fifth of the time, and find little
    try:
        compiled: Function = numba.njit([arguments], cache=cache, **_OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = usual
        gc.enable()
    return compiled
