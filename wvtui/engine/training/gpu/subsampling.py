"""Subsamples spans on the device, by the rules of `sampling`, and never waits for it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from wvtui.engine.training.gpu.prefetch import GAP, DeviceCorpus
from wvtui.engine.training.gpu.sizes import CHUNK_SPANS, even_parts
from wvtui.engine.training.gpu.weights import upload
from wvtui.engine.training.sampling import ALWAYS, MIXERS, SHIFTS, STRIDE, Sampling
from wvtui.engine.training.schedule import SPAN, Spans


@dataclass(frozen=True, eq=False)
class Chunk:
    """The kept words of some spans. Only the device knows how far the tensors are filled."""

    words: Tensor
    units: Tensor
    """For each word, the number of its line; −1 past the last word. A window stays in its unit."""
    draws: Tensor
    centres: Tensor
    """The places in `words` that are centres. The others are only there as their context."""
    rates: Tensor
    count: Tensor
    """How many centres there are, each with its rate."""
    positions: int
    """Of the stream, before subsampling."""


class Subsampler:
    def __init__(self, corpus: DeviceCorpus, sampling: Sampling, device: torch.device) -> None:
        self._corpus, self._device = corpus, device
        self._keep = upload(sampling.keep.astype(np.int64), device)
        # How far beyond its span a window looks for kept words. It is cut short there only if
        # nearly all tokens are dropped.
        self._margin = min(max(256, 32 * sampling.window), SPAN)

    def chunks(self, spans: Spans) -> Iterator[Chunk]:
        lengths, firsts = spans.stops - spans.starts, spans.starts - self._margin
        width = int(lengths.max()) + 2 * self._margin
        columns = torch.arange(width, device=self._device)
        # An upload waits for the device, so all of them come before the first chunk.
        facts = [upload(fact, self._device) for fact in (firsts, lengths, spans.keys, spans.rates)]
        for part in even_parts(len(spans), CHUNK_SPANS):
            first, length, key, rate = (fact[part, None] for fact in facts)
            positions = first + columns
            ids, draws = self._corpus.rows(firsts[part], positions), draw(key, positions)

            is_gap = ids == GAP
            chance = self._keep[ids.clamp(max=len(self._keep) - 1)]  # a GAP takes the last: 0
            is_kept = (draws & (ALWAYS - 1)) < chance
            is_centre = is_kept & (columns >= self._margin) & (columns < self._margin + length)
            units = _running_count(is_gap | (columns == 0))
            kept, centres = _running_count(is_kept), _running_count(is_centre)
            word_slots, centre_slots = _slots(is_kept, kept), _slots(is_centre, centres)
            yield Chunk(
                words=_packed(ids, word_slots, 0),
                units=_packed(units, word_slots, -1),
                draws=_packed(draws, word_slots, 0),
                centres=_packed(kept - 1, centre_slots, 0),
                rates=_packed(rate.expand(-1, width), centre_slots, 0),
                count=centres[-1:].clone(),
                positions=int(lengths[part].sum()),
            )


def draw(key: Tensor, number: Tensor) -> Tensor:
    """SplitMix64 on signed numbers, whose sums and products wrap to the same bits."""
    value = key + number * _signed(STRIDE)
    for shift, mixer in zip(SHIFTS, MIXERS, strict=False):
        value = (value ^ _shifted(value, shift)) * _signed(mixer)
    return value ^ _shifted(value, SHIFTS[-1])


def below(draws: Tensor, limit: int) -> Tensor:
    """Numbers below `limit`, from the draws' high halves."""
    return _shifted(draws, 32) * limit >> 32


def _signed(number: int) -> int:
    return number - 2**64 * (number >= 2**63)


def _shifted(value: Tensor, bits: int) -> Tensor:
    return (value >> bits) & (2 ** (64 - bits) - 1)


def _running_count(marks: Tensor) -> Tensor:
    return marks.flatten().cumsum(0, dtype=torch.int32)


def _slots(chosen: Tensor, running_count: Tensor) -> Tensor:
    """Indexing by a mask would wait for the device. So what is not chosen goes to a spare slot."""
    return torch.where(chosen.flatten(), running_count - 1, chosen.numel()).long()


def _packed(values: Tensor, slots: Tensor, filler: int) -> Tensor:
    return values.new_full((len(slots) + 1,), filler).scatter_(0, slots, values.flatten())[:-1]
