"""A transformer's vectors for stretches of text: the mean of their pieces, layer by layer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.progress import Progress
from wvtui.engine.contextual.loading import load_network, load_tokenizer, read_config
from wvtui.engine.contextual.passages import Passage

_BATCH_PIECES = 1024
_LONGEST_INPUT = 512
_PASSAGES_AT_ONCE = 1024


@dataclass(frozen=True)
class Encoded:
    passage: int
    span: int
    vectors: np.ndarray
    """One row a layer. Layer 0 is the input, before any context."""
    pieces: list[int]
    is_cut: bool
    """The passage was too long for the model, which saw the part around the span."""


@dataclass(frozen=True)
class _Input:
    passage: int
    ids: list[int]
    spans: dict[int, slice]
    is_cut: bool


class Encoder:
    def __init__(self, folder: Path, name: str, device: str, deepest: int | None = None) -> None:
        """The layers above `deepest` are not needed."""
        config = read_config(folder, name)
        self.name, self.layers = name, int(config.num_hidden_layers)
        if deepest is not None:  # one more, since a GPT normalises what its last layer gives
            config.num_hidden_layers = min(deepest + 1, self.layers)
        self.tokenizer = load_tokenizer(folder, name)
        self._network, self._device = load_network(folder, name, config).to(device), device
        if len(self.tokenizer) > self._network.get_input_embeddings().num_embeddings:
            raise WvtuiError(f"The tokeniser of {name} has more pieces than its weights have.")
        self._before, self._after = self._frame()
        positions = getattr(config, "max_position_embeddings", 0)
        # RoBERTa keeps two positions for itself.
        longest = min(positions - 2 if positions > 2 else _LONGEST_INPUT, _LONGEST_INPUT)
        self._room = longest - len(self._before) - len(self._after)
        self.is_causal = self._ignores_what_follows()

    def encode(
        self, passages: Sequence[Passage], progress: Progress, *, twice: bool = False
    ) -> Iterator[Encoded]:
        """In no particular order. A span for which the tokeniser has no known piece is left out.

        With `twice` the model reads each passage two times over, and the second gives the vectors.
        """
        total, done = sum(len(passage.text) for passage in passages), 0
        for first in range(0, len(passages), _PASSAGES_AT_ONCE):
            some = passages[first : first + _PASSAGES_AT_ONCE]
            inputs = [i for n, p in enumerate(some, first) for i in self._inputs(n, p, twice)]
            share, left = sum(len(p.text) for p in some), sum(len(i.ids) for i in inputs)
            pieces = left
            for batch in _batches(inputs):
                progress("encoding", (done + share * (1 - left / pieces)) / total)
                left -= sum(len(item.ids) for item in batch)
                for item, states in zip(batch, self._states([i.ids for i in batch]), strict=True):
                    for span, place in item.spans.items():
                        mean = states[:, place].mean(axis=1)
                        yield Encoded(item.passage, span, mean, item.ids[place], item.is_cut)
            done += share

    def _frame(self) -> tuple[list[int], list[int]]:
        """The special tokens around a text.

        A GPT's first position is unlike all others, whatever stands there, so no word gets it.
        """
        framed = self.tokenizer("a", return_special_tokens_mask=True)
        ids, special = framed["input_ids"], framed["special_tokens_mask"]
        before, after = ids[: special.index(0)], ids[len(ids) - special[::-1].index(0) :]
        starts = (self.tokenizer.bos_token_id, self.tokenizer.eos_token_id, ids[0])
        return before or [next(start for start in starts if start is not None)], after

    def _ignores_what_follows(self) -> bool:
        """Tried out, since configurations do not say so in any one way."""
        last = len(self.tokenizer) - 1
        # One at a time: on some CPUs, rounding depends on a row's place in the batch.
        inputs = ([*self._before, last // 2, end] for end in (last, last // 3))
        one, other = (self._states([ids])[0, -1, -2] for ids in inputs)
        return bool(np.abs(one - other).max() <= 1e-5 * np.abs(one).max())

    def _inputs(self, number: int, passage: Passage, twice: bool) -> Iterator[_Input]:
        # With a blank before it, a GPT splits the first word as it does any other.
        split = self.tokenizer(
            " " + passage.text, add_special_tokens=False, return_offsets_mapping=True
        )
        ids, (starts, ends) = split["input_ids"], np.reshape(split["offset_mapping"], (-1, 2)).T - 1
        room = self._room // 2 if twice else self._room
        windows: dict[int, dict[int, tuple[int, int]]] = {}
        for span, (start, end) in enumerate(passage.spans):
            first, last = int(ends.searchsorted(start, "right")), int(starts.searchsorted(end))
            if 0 < last - first <= room and set(ids[first:last]) != {self.tokenizer.unk_token_id}:
                left = max(min((first + last - room) // 2, len(ids) - room), 0)
                windows.setdefault(left, {})[span] = (first - left, last - left)
        for left, spans in windows.items():
            window = ids[left : left + room]
            lead = self._before + window * twice
            places = {n: slice(len(lead) + a, len(lead) + b) for n, (a, b) in spans.items()}
            yield _Input(number, lead + window + self._after, places, len(ids) > room)

    def _states(self, batch: list[list[int]]) -> np.ndarray:
        """Input × layer × position × dimension."""
        width = max(map(len, batch))
        padding = [self.tokenizer.pad_token_id or 0]
        ids = torch.tensor([row + padding * (width - len(row)) for row in batch])
        mask = torch.arange(width) < torch.tensor([len(row) for row in batch])[:, None]
        with torch.inference_mode():
            output = self._network(
                input_ids=ids.to(self._device),
                attention_mask=mask.long().to(self._device),
                output_hidden_states=True,
            )
            states = torch.stack(output.hidden_states, dim=1).cpu().numpy()
        if not np.isfinite(states).all():
            raise WvtuiError(f"{self.name} gives values that are not finite: it is damaged.")
        return states


def _batches(inputs: list[_Input]) -> Iterator[list[_Input]]:
    """Of like length, so that little is padding."""
    ordered, start = sorted(inputs, key=lambda item: -len(item.ids)), 0
    while start < len(ordered):
        end = start + max(_BATCH_PIECES // len(ordered[start].ids), 1)
        yield ordered[start:end]
        start = end
