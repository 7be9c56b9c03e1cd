"""What `--device` asks for, and whether that can be refused at once."""

import os
import re
from dataclasses import dataclass

from wvtui.engine.common.errors import UsageError, WvtuiError
from wvtui.engine.training.gpu.discovery import is_apple_silicon, why_no_cuda
from wvtui.engine.training.settings import Settings

_FORM = re.compile(r"auto|mps|(cpu|cuda)(:[0-9]{1,3}(,(\1:)?[0-9]{1,3})*)?")


@dataclass(frozen=True)
class DeviceSpec:
    kind: str
    """auto, cpu, cuda or mps"""
    numbers: tuple[int, ...] = ()
    """One for each of this machine's ranks."""


def parse_device(text: str) -> DeviceSpec:
    plain = "".join(text.lower().split())
    if not _FORM.fullmatch(plain):
        raise UsageError(
            f"--device takes auto, cpu, cuda, cuda:N, several as in cuda:0,1, or mps; not '{text}'."
        )
    numbers = tuple(map(int, re.findall("[0-9]+", plain)))
    if len(set(numbers)) < len(numbers):
        raise UsageError(f"--device {text} names a device twice.")
    return DeviceSpec(plain.partition(":")[0], numbers)


def asked_device(device: str | None) -> str:
    return device or os.environ.get("WVTUI_DEVICE") or "auto"


def spec_of(settings: Settings, ranks: int = 1) -> DeviceSpec:
    """The spec, unless it is plain without torch that it cannot be met."""
    text = asked_device(settings.device)
    spec, has_kernel = parse_device(text), settings.method.runs_on_gpu(settings)
    if max(ranks, len(spec.numbers)) > 1 and not settings.method.runs_on_ranks(settings):
        raise WvtuiError(
            f"{method_name(settings)} trains on one device. Several can share skip-gram and CBOW "
            "with negative sampling."
        )
    if spec.kind in ("cuda", "mps") and not has_kernel:
        raise WvtuiError(f"{method_name(settings)} has no GPU kernel. Use --device cpu or auto.")
    if spec.kind == "cuda" and (reason := why_no_cuda()):
        raise WvtuiError(f"--device {text} cannot be used. {reason} Use --device cpu or auto.")
    if spec.kind == "mps" and (ranks > 1 or not is_apple_silicon()):
        raise WvtuiError("--device mps is for one process on Apple silicon. Use cpu or auto.")
    return spec


def method_name(settings: Settings) -> str:
    name = f"--algorithm {settings.algorithm}"
    if settings.applies("objective") and settings.objective != "negative":
        name += f" --objective {settings.objective}"
    if settings.applies("positional") and settings.positional:
        name += " --positional"
    return name
