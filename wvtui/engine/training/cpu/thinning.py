"""One thread's view of a span: the words that subsampling keeps."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wvtui.engine.training.cpu.drawing import GAP, subsample_span
from wvtui.engine.training.sampling import Sampling
from wvtui.engine.training.schedule import SPAN


class Subsampler:
    def __init__(self, ids: np.ndarray, sampling: Sampling) -> None:
        self._ids, self._sampling = ids, sampling
        self.margin = sampling.window + 1
        self.room = SPAN + 2 * self.margin
        self._words, self._draws = np.zeros(self.room, np.int64), np.zeros(self.room, np.uint64)

    def subsample(self, start: int, stop: int, key: int) -> tuple[np.ndarray, np.ndarray]:
        """The kept words and their draws. The first and last `margin` serve only as contexts."""
        words, draws, margin = self._words, self._draws, self.margin
        keep = self._sampling.keep
        end = subsample_span(self._ids, start, stop, np.uint64(key), keep, margin, words, draws)
        return words[: end + margin], draws[: end + margin]

    def windows(self, start: int, stop: int, key: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The centres that have a context, their windows, and 1 for each place within reach."""
        words, draws = self.subsample(start, stop, key)
        window, centres = self._sampling.window, slice(self.margin, -self.margin)
        reaches = 1 + ((draws[centres] >> 32) * window >> 32)
        around = sliding_window_view(words, 2 * window + 1)[1:-1]
        outwards = np.stack((around[:, window - 1 :: -1], around[:, window + 1 :]), axis=1)
        present = np.logical_and.accumulate(outwards != GAP, axis=2)
        present &= np.arange(window) < reaches[:, None, None]
        used = (words[centres] != GAP) & present.any(axis=(1, 2))
        contexts, present = (outwards * present)[used], present[used].astype(np.float32)
        shape = (len(contexts), 2 * window)
        return words[centres][used], contexts.reshape(shape), present.reshape(shape)
