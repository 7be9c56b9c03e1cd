"""Where models differ in how they were made, which shifts words just as a corpus does."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from wvtui.engine.corpus.text_options import FILE_SETTINGS
from wvtui.engine.storage.about import CorpusInfo
from wvtui.engine.storage.records import Record
from wvtui.engine.vectors.model import Model

_MACHINE = ("threads", "device", "memory")
_NO_RECIPE = ("corpus", "tokens", "words", "seed", *FILE_SETTINGS)


@dataclass(frozen=True)
class Difference:
    setting: str
    values: list[Any]
    """One for each model; None where it is unknown, or does not apply."""


def differences(models: Sequence[Model]) -> list[Difference]:
    """What only one model tells about itself is no difference."""
    facts = list(map(_facts, models))
    found = [
        Difference(name, [own.get(name) for own in facts])
        for name in dict.fromkeys(name for own in facts for name in own)
        if len({repr(own[name]) for own in facts if name in own}) > 1
    ]
    corpora = [model.about.corpus for model in models]
    if len({corpus.content for corpus in corpora if corpus.content}) > 1:
        found.insert(0, Difference("corpus", list(map(_corpus_name, corpora))))
    return found


def making_notes(models: Sequence[Model], found: Sequence[Difference]) -> list[str]:
    notes = []
    if recipe := [one.setting for one in found if one.setting not in _NO_RECIPE]:
        notes.append(f"The models differ in {', '.join(recipe)}, which also shifts words.")
    if ranked := dict.fromkeys(model.name for model in models if model.counts is None):
        notes.append(f"No counts in {', '.join(ranked)}: a word's rank stands for its frequency.")
    return notes


def spelled(value: Any) -> str:
    if value is None:
        return ""
    return f"{value:,}" if type(value) is int else str(value)


def _facts(model: Model) -> Record:
    tokens = model.about.corpus.tokens
    settings = model.about.settings
    return (
        ({"tokens": tokens} if tokens else {})
        | {"words": len(model), "dim": model.dim}
        | {name: value for name, value in settings.items() if name not in _MACHINE}
        | ({"vectors": str(model.side)} if settings else {})
    )


def _corpus_name(corpus: CorpusInfo) -> str | None:
    names = [PurePath(path).name for path in corpus.paths or []]
    if not names:
        return (corpus.content or "")[:8] or None
    return f"{names[0]} and {len(names) - 1} more" if len(names) > 1 else names[0]
