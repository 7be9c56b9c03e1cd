"""Models in a row, such as one for each decade, ready for questions."""

from collections.abc import Sequence

from wvtui.engine.common.errors import UsageError
from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.studies.comparison.drift import Drift
from wvtui.engine.studies.comparison.settings_diff import Difference, differences, making_notes
from wvtui.engine.vectors.model import Model
from wvtui.engine.vectors.procrustes import align
from wvtui.engine.vectors.shared_words import shared_rows

MAX_MODELS = 50


def require_comparable(count: int) -> None:
    if not 2 <= count <= MAX_MODELS:
        raise UsageError(f"A comparison takes 2 to {MAX_MODELS} models, not {count}.")


class Comparison:
    def __init__(self, models: Sequence[Model], progress: Progress = silent) -> None:
        require_comparable(len(models))
        self.models, self.names = list(models), _distinct([model.name for model in models])
        self.differences: list[Difference] = differences(models)
        self._rows = shared_rows(models, progress)
        self._drifts: dict[tuple[int, int], Drift] = {}
        self.overall = self.drift(0, len(models) - 1, progress)
        """From the first model to the last."""

    @property
    def shared_words(self) -> int:
        return int(self._rows.shape[1])

    @property
    def notes(self) -> list[str]:
        """What the reader must know before putting a shift down to the corpora."""
        caveats = [*(model.caveat for model in self.models), self.overall.alignment.caveat]
        return [*filter(None, caveats), *making_notes(self.models, self.differences)]

    def drift(self, earlier: int, later: int, progress: Progress = silent) -> Drift:
        """Each pair is aligned directly, so that errors do not add up along the row."""
        if (earlier, later) not in self._drifts:
            source, target = self.models[earlier], self.models[later]
            alignment = align(source, target, self._rows[[earlier, later]], progress)
            self._drifts[earlier, later] = Drift(alignment)
        return self._drifts[earlier, later]


def _distinct(names: list[str]) -> list[str]:
    """`1990/vectors.txt` and `2000/vectors.txt` have one name, so they get their numbers."""
    return [
        name if names.count(name) == 1 else f"{name} ({number})"
        for number, name in enumerate(names, 1)
    ]
