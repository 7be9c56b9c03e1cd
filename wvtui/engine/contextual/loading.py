"""A transformer's folder, read so that nothing in it can run."""

import os
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.resources import permitted_cpus
from wvtui.engine.training.gpu.device_selection import place_network
from wvtui.engine.training.settings import Settings

_SEALED = {"local_files_only": True, "trust_remote_code": False}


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


def load_tokenizer(folder: Path, name: str) -> Any:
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


def load_network(folder: Path, name: str, config: Any) -> Any:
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
