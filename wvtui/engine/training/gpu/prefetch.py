"""Brings a corpus to the device: once if there is room, and otherwise chunk by chunk."""

from collections import deque
from typing import Protocol

import numpy as np
import torch

from wvtui.engine.training.gpu.weights import upload

GAP = -1
"""The stream's BREAK as a signed number. It also stands for all beyond the stream's ends."""

_UPLOAD_ITEMS = 2**24
_CHUNKS_IN_FLIGHT = 2


class DeviceCorpus(Protocol):
    def rows(self, firsts: np.ndarray, positions: torch.Tensor) -> torch.Tensor:
        """The ids at `positions`, whose rows count up from `firsts`. It does not wait."""


def device_corpus(ids: np.ndarray, device: torch.device) -> DeviceCorpus:
    return ResidentCorpus(ids, device) if has_room(ids, device) else StreamedCorpus(ids, device)


def has_room(array: np.ndarray, device: torch.device) -> bool:
    """Streaming costs little, so data never takes more than a quarter of a card's free memory."""
    return device.type == "cuda" and array.nbytes <= torch.cuda.mem_get_info(device)[0] // 4


class ResidentCorpus:
    def __init__(self, ids: np.ndarray, device: torch.device) -> None:
        # The one GAP behind the end also serves index −1.
        self._ids = torch.full((len(ids) + 1,), GAP, dtype=torch.int32, device=device)
        for start in range(0, len(ids), _UPLOAD_ITEMS):
            part = ids[start : start + _UPLOAD_ITEMS]
            self._ids[start : start + len(part)] = upload(part, device)

    def rows(self, firsts: np.ndarray, positions: torch.Tensor) -> torch.Tensor:
        return self._ids[positions.clamp(-1, len(self._ids) - 1)]


class StreamedCorpus:
    def __init__(self, ids: np.ndarray, device: torch.device) -> None:
        self._ids, self._prefetcher = ids.view(np.int32), Prefetcher(device)

    def rows(self, firsts: np.ndarray, positions: torch.Tensor) -> torch.Tensor:
        buffer = self._prefetcher.buffer(positions.shape)
        for row, first in zip(buffer.numpy(), firsts.tolist(), strict=True):
            part, before = self._ids[max(first, 0) : first + len(row)], max(-first, 0)
            row[:before] = row[before + len(part) :] = GAP
            row[before : before + len(part)] = part
        return self._prefetcher.send(buffer)


class Prefetcher:
    """Copies the next chunk on a stream of its own while the card works on the last one."""

    def __init__(self, device: torch.device) -> None:
        self._device = device
        self._stream = torch.cuda.Stream(device) if device.type == "cuda" else None
        self._arrivals: deque[torch.cuda.Event] = deque()

    def buffer(self, shape: tuple[int, ...]) -> torch.Tensor:
        """torch hands out pinned memory again only after the copy from it has ended."""
        return torch.empty(shape, dtype=torch.int32, pin_memory=self._stream is not None)

    def send(self, buffer: torch.Tensor) -> torch.Tensor:
        if self._stream is None:
            return buffer.to(self._device)
        working = torch.cuda.current_stream(self._device)
        with torch.cuda.stream(self._stream):
            arrived = buffer.to(self._device, non_blocking=True)
        working.wait_stream(self._stream)
        arrived.record_stream(working)  # or the next copy could reuse its memory too early
        self._arrivals.append(working.record_event())
        if len(self._arrivals) > _CHUNKS_IN_FLIGHT:  # the card still has two chunks queued
            self._arrivals.popleft().synchronize()
        return arrived
