"""Which models are repeats of one setting."""

import os
from collections.abc import Iterable

from wvtui.engine.training.settings import MACHINE_SETTINGS
from wvtui.engine.vectors.model import Model


def seed_groups(models: Iterable[Model]) -> dict[str, list[Model]]:
    """Models whose settings and corpus are equal but for the seed, under a name for each group."""
    distinct = list({(model.folder, model.fingerprint): model for model in models}.values())
    groups: list[list[Model]] = []
    for model in distinct:
        home = next((g for g in groups if all(_is_repeat(model, other) for other in g)), None)
        if home is None:
            groups.append(home := [])
        home.append(model)
    named: dict[str, list[Model]] = {}
    for group in groups:
        label = _label(group, distinct)
        named[f"{label} ({len(named) + 1})" if label in named else label] = group
    return named


def _is_repeat(model: Model, other: Model) -> bool:
    """Two runs of one seed are no repeats: they were made to compare something else, as devices."""
    first, second = (found.about.get("settings") or {} for found in (model, other))
    differing = {name for name in first | second if first.get(name) != second.get(name)}
    return differing - set(MACHINE_SETTINGS) == {"seed"} and _source(model) == _source(other)


def _source(model: Model) -> tuple[object, ...]:
    content = model.about.get("corpus", {}).get("content") or model.fingerprint
    return content, model.about.get("from"), model.progress, model.side, model.limit


def _label(group: list[Model], everyone: list[Model]) -> str:
    """`wiki-s*` where that means just these, and otherwise their names."""
    names = [model.name for model in group]
    stem = os.path.commonprefix(names)  # noqa: RUF071 (names, not paths)
    is_theirs = sum(model.name.startswith(stem) for model in everyone) == len(group)
    return f"{stem}*" if len(group) > 1 and stem and is_theirs else ", ".join(names)
