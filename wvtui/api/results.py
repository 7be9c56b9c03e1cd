"""What a study returns in Python. The renderers are imported when a result is shown or saved."""

import io
import os
import warnings
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from wvtui.api.arguments import MissingKey, Place, WrongCall, as_path, as_text, checked, shown
from wvtui.engine.storage.records import Record
from wvtui.engine.studies import report as engine

Item = TypeVar("Item")
Source = engine.Report | Callable[[], engine.Report]
"""A lookup makes its report only if that is asked for."""


class Result:
    """A study's tables, figures and notes."""

    _source: Source

    def _report(self) -> engine.Report:
        if not isinstance(self._source, engine.Report):
            self._source = self._source()
        return self._source

    @property
    def notes(self) -> list[str]:
        """What the command would print beside its result, such as the words that it left out."""
        return list(self._report().notes)

    @property
    def tables(self) -> list[str]:
        """The names that `to_pandas` and `save` take as `part`."""
        return [part.name for part in self._report().parts_in(engine.In.FILE)]

    @property
    def figures(self) -> list[str]:
        """The names that `figure` and `save` take as `part`."""
        return [figure.name for figure in self._report().figures]

    @checked
    def to_dict(self) -> Record:
        """What the command prints with `--json`."""
        return self._report().to_dict()

    @checked
    def to_pandas(self, part: str | None = None) -> Any:
        """The main table, or the one of `tables` named `part`, as a DataFrame."""
        from wvtui.render.notebook import as_frame

        return as_frame(self._report(), _part(part))

    @checked
    def figure(self, part: str | None = None) -> Any:
        """The main figure, or the one of `figures` named `part`, as a matplotlib Figure."""
        from wvtui.render.figures import draw
        from wvtui.render.files import find_figure

        page = draw(find_figure(self._report(), _part(part)))
        # Otherwise a notebook shows a Figure only after pyplot has been used.
        page._repr_png_ = partial(_as_png, page)
        return page

    @checked
    def save(self, path: Place, part: str | None = None) -> None:
        """Write a table (.csv, .tsv, .json, .md, .tex) or a figure (.svg, .pdf, .png)."""
        from wvtui.render import files

        report, part = self._report(), _part(part)
        file = Path(os.path.expanduser(as_path("path", path)))  # noqa: PTH111 (`~typo` may stand)
        # With the part named, the notices are only about what may be wrong, such as a font.
        if part is None and file.suffix.lower() in files.FIGURE_ENDINGS:
            part = files.find_figure(report).name
        elif part is None and file.suffix.lower() != ".json":
            part = files.find_table(report).name
        for notice in files.save_report(report, file, part):
            warnings.warn(notice, stacklevel=3)

    def _repr_html_(self) -> str:
        from wvtui.render.notebook import as_html

        return as_html(self._report())


def _as_png(page: Any) -> bytes:
    page.savefig(image := io.BytesIO(), format="png")
    return image.getvalue()


def _part(given: object) -> str | None:
    return None if given is None else as_text("part", given, "the name of a table or a figure")


class Report(Result):
    """A study's result. It shows as tables, and `report[field]` is a field of `to_dict()`."""

    def __init__(self, report: engine.Report) -> None:
        self._source = report

    def __repr__(self) -> str:
        from wvtui.render.notebook import as_text

        return as_text(self._report()) or "<Report without rows>"

    def __getitem__(self, field: str) -> Any:
        fields = self.to_dict()
        listed = f"The fields are: {', '.join(fields)}. to_pandas() gives the rows."
        if not isinstance(field, str):
            raise WrongCall(f"A report is indexed by a field's name, not {shown(field)}. {listed}")
        if field not in fields:
            raise MissingKey(f"The report has no field '{field}'. {listed}")
        return fields[field]

    def __getattr__(self, name: str) -> Any:
        is_field = not name.startswith("_") and name in self
        hint = f". Use report['{name}']." if is_field else ""
        raise AttributeError(f"'Report' object has no attribute '{name}'{hint}")

    def __contains__(self, field: object) -> bool:
        return field in self.to_dict()


class ReportList(list[Item], Result):
    """A list that has a report's methods too. A copy or a pickle is the plain list."""

    def __new__(cls, items: Iterable[Item] = (), report: Source | None = None) -> Any:
        # `dataclasses.asdict` and others rebuild a list by calling its type.
        return list(items) if report is None else super().__new__(cls)

    def __init__(self, items: Iterable[Item], report: Source) -> None:
        super().__init__(items)
        self._source = report

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


class ReportFloat(float, Result):
    """A float that has a report's methods too. A copy or a pickle is the plain number."""

    def __new__(cls, value: float = 0.0, report: Source | None = None) -> Any:
        if report is None:  # `statistics.mean` converts its result to the type of its input
            return float(value)
        number = super().__new__(cls, value)
        number._source = report
        return number

    def __reduce__(self) -> tuple[Any, ...]:
        return float, (float(self),)
