"""word2vec's random choices: subsampling, each window's reach, and negative sampling.

Every draw is a hash of (key, position), so all back ends see the same examples, however they
split the work, and a resume needs no generator state. With draw = mix(key + position · STRIDE):

    kept         (draw & 0x7FFFFFFF) < keep[word]
    reach        1 + ((draw >> 32) · window >> 32)
    negative n   from mix(draw + n · STRIDE), n = 1, 2, …: the high half picks a slot of the alias
                 table, and the low half picks between the slot's own word and its alias
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from wvtui.engine.corpus.stream import Stream
from wvtui.engine.corpus.unigram import WORD2VEC_EXPONENT, keep_probabilities, noise_distribution
from wvtui.engine.training.settings import Settings

STRIDE = 0x9E3779B97F4A7C15
MIXERS = (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
SHIFTS = (30, 27, 31)
"""The constants of SplitMix64 (Steele, Lea and Flood 2014; Stafford's mixer 13)."""

ALWAYS = 2**31

SAMPLING_BYTES_PER_WORD = 160
"""While the alias table is being built."""


@dataclass(frozen=True, eq=False)
class Sampling:
    window: int
    negative: int
    keep: np.ndarray
    """Each word's keep probability, out of ALWAYS. A last entry, 0, serves all rarer words."""
    alias: np.ndarray
    """A row per slot: the probability of its own word, out of 2³², and the alias for the rest."""
    counts: np.ndarray

    @classmethod
    def of(
        cls,
        counts: np.ndarray,
        *,
        window: int,
        negative: int,
        sample: float,
        exponent: float = WORD2VEC_EXPONENT,
    ) -> Self:
        keep = np.append(keep_probabilities(counts, sample) * ALWAYS, 0).astype(np.uint32)
        return cls(
            window, negative, keep, alias_table(noise_distribution(counts, exponent)), counts
        )

    @classmethod
    def under(cls, settings: Settings, stream: Stream) -> Self:
        assert settings.window, "settings must be resolved"
        counts = stream.counts[: stream.words_kept(settings.min_count)]
        return cls.of(
            counts,
            window=settings.window,
            negative=settings.negative,
            sample=settings.sample or 0,
            exponent=settings.ns_exponent or WORD2VEC_EXPONENT,
        )

    @property
    def words(self) -> int:
        return len(self.alias)


def alias_table(probabilities: np.ndarray) -> np.ndarray:
    """Walker's alias method: exact draws in constant time, from a table the vocabulary's size."""
    scaled = probabilities * len(probabilities)
    small, large = np.flatnonzero(scaled < 1).tolist(), np.flatnonzero(scaled >= 1).tolist()
    shares, aliases = scaled.tolist(), list(range(len(probabilities)))
    while small and large:
        small_slot, large_slot = small.pop(), large[-1]
        aliases[small_slot] = large_slot
        shares[large_slot] -= 1 - shares[small_slot]
        if shares[large_slot] < 1:
            small.append(large.pop())
    thresholds = np.clip(np.array(shares) * 2**32, 0, 2**32 - 1)
    return np.column_stack((thresholds, aliases)).astype(np.uint32)
