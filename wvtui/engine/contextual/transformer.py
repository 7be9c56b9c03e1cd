"""A transformer's vectors for spans of text. Its folder is loaded so that no code in it runs."""

import os
import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.progress import Progress
from wvtui.engine.common.resources import permitted_cpus
from wvtui.engine.contextual.occurrences import Passage
from wvtui.engine.training.gpu.device_selection import place_network
from wvtui.engine.training.settings import Settings

_BATCH_PIECES = 1024
_LONGEST_INPUT = 512
_PASSAGES_AT_ONCE = 1024

_SEALED = {"local_files_only": True, "trust_remote_code": False}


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
        self.tokenizer = _load_tokenizer(folder, name)
        self._network, self._device = _load_network(folder, name, config).to(device), device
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
        """Whether the model is causal. It is tested, since configurations have no common field."""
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
            lead = self._before + window if twice else self._before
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


def read_config(folder: Path, name: str) -> Any:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with _reading(name):
        declared, _ = transformers.PreTrainedConfig.get_config_dict(folder, local_files_only=True)
        if "auto_map" in declared and declared.get("model_type") not in transformers.CONFIG_MAPPING:
            raise WvtuiError(f"{name} needs its own code, which wvtui never runs. Choose another.")
        config = transformers.AutoConfig.from_pretrained(folder, **_SEALED)
    is_for_text = hasattr(config, "vocab_size") and hasattr(config, "num_hidden_layers")
    if config.is_encoder_decoder or not is_for_text:
        raise WvtuiError(f"{name} is a {config.model_type} model. Choose one like BERT or GPT.")
    if "quantization_config" in declared:  # its kernels would be fetched and run
        raise WvtuiError(f"{name} is quantised. Choose the model that it was made from.")
    return config


def _load_tokenizer(folder: Path, name: str) -> Any:
    with _reading(name):
        # A `[SEP]` in the user's text is text.
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            folder, split_special_tokens=True, **_SEALED
        )
    # Without its files, transformers makes up one that knows only the special tokens.
    if len(tokenizer) <= len(tokenizer.all_special_ids) or not tokenizer.is_fast:
        raise WvtuiError(
            f"{name} lacks a tokenizer.json. Save the tokeniser there with `save_pretrained`."
        )
    return tokenizer


def _load_network(folder: Path, name: str, config: Any) -> Any:
    with _reading(name):
        network, report = transformers.AutoModel.from_pretrained(
            folder,
            config=config,
            weights_only=True,
            attn_implementation="eager",  # a config may name a kernel on the hub instead
            dtype=torch.float32,
            output_loading_info=True,
            **_SEALED,
        )
    # transformers fills gaps with random numbers. The pooler plays no part in a word's vector.
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise WvtuiError(f"The weights of {name} do not fit its config.json: no {missing[0]}.")
    return network.eval()


def choose_device(device: str | None, threads: int | None, notices: list[str] | None = None) -> str:
    """Also sets torch's threads. Both follow the site's defaults, as a run's do.

    If `auto` has to pass over a GPU, the reason is added to `notices`.
    """
    threads = Settings(threads=threads or os.environ.get("WVTUI_THREADS")).threads  # type: ignore[arg-type]
    torch.set_num_threads(threads or permitted_cpus())
    placement = place_network(device)
    if notices is not None:
        notices += placement.notices
    return placement.device


def first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(". ")


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (WvtuiError, MemoryError):
        raise
    except pickle.UnpicklingError as error:
        raise WvtuiError(
            f"The weights of {name} are a pickle of more than tensors, or damaged. "
            "Nothing in it was run. Use a copy with a model.safetensors."
        ) from error
    except Exception as error:  # each damaged file raises its own kind
        raise WvtuiError(f"Cannot load {name}: {first_line(error)}.") from error
