"""The fields that a table gives to a folder of files."""

from collections.abc import Sequence

from wvtui.engine.common.display import named
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.corpus.readers.base import NAMED_FILES
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.io.compression import SUFFIXES
from wvtui.engine.io.sources import file_at
from wvtui.engine.io.tables import table_in
from wvtui.engine.io.tables.rows import Hints, Row
from wvtui.engine.storage.vocabulary import fold


class Metadata:
    """The table of --metadata. It is joined on the column that names the most files."""

    def __init__(self, options: TextOptions, names: Sequence[str]) -> None:
        if not (path := file_at(options.metadata or "")):
            raise WvtuiError(f"There is no file '{options.metadata}' for --metadata.")
        with table_in(path, Hints()) as table:
            if not (header := table.first_full_row()):
                raise WvtuiError(f"{path} is empty.")
            rows = [row for row in table.body(header, is_header=True) if row.filled]
            is_named = options.id_field and not options.text_field
            self._id = (
                table.column(header, str(options.id_field), "--id-field") if is_named else None
            )
        self._path, self._header, self._notices = path, header, table.notices
        owners = _owners(names)
        joins = [_joined(rows, column, owners) for column in range(len(header.cells))]
        # A column of row numbers may fit files such as 1.txt by chance.
        self._key = max(
            range(len(joins)), key=lambda c: (len(joins[c]), bool(header.cell(c)), c == self._id)
        )
        self._rows = joins[self._key]
        if not self._rows:
            raise WvtuiError(
                f"No column of {path} names the corpus's files, such as '{''.join(names[:1])}'. "
                f"Its header is {header.shown()}."
            )
        for name, found in self._rows.items():
            if any(row.cells[1:] != found[0].cells[1:] for row in found):
                raise WvtuiError(
                    f"Lines {found[0].line} and {found[-1].line} of {path} are both about {name}. "
                    "Give each file one row."
                )
        used = {row.line for found in self._rows.values() for row in found}
        self._unused = [row.cell(self._key) for row in rows if row.line not in used]
        self._lacking = [name for name in names if name not in self._rows]

    def of(self, name: str) -> tuple[dict[str, str], str]:
        """A file's fields, and its id if a column gives one."""
        if name not in self._rows:
            return {}, ""
        row, apart = self._rows[name][0], (self._key, self._id)
        fields = {f: row.cell(c) for c, f in enumerate(self._header.cells) if f and c not in apart}
        return fields, "" if self._id is None else row.cell(self._id)

    def notices(self) -> list[str]:
        table, notices = self._path.name, list(self._notices)
        if self._lacking:
            lacking = named(self._lacking, NAMED_FILES)
            notices.append(f"{table} has no row for {lacking}, so no fields.")
        if self._unused:
            unused = named(self._unused, NAMED_FILES)
            notices.append(f"{table} has rows for files that are not there: {unused}.")
        return notices


def _owners(names: Sequence[str]) -> dict[str, str | None]:
    """The file that each way of naming one stands for, or None where several would fit."""
    owners: dict[str, str | None] = {}
    for name in names:
        parts = fold(name).split("/")
        unpacked = parts[-1].rpartition(".")[0] if parts[-1].endswith(SUFFIXES) else parts[-1]
        stems = {parts[-1], unpacked, unpacked.rpartition(".")[0] or unpacked}
        stems |= {stem.lstrip("0") for stem in stems if stem.isdecimal()}  # as a spreadsheet has it
        for key in {"/".join([*parts[n:-1], stem]) for n in range(len(parts)) for stem in stems}:
            owners[key] = None if key in owners else name
    return owners | {fold(name): name for name in names}


def _joined(rows: list[Row], column: int, owners: dict[str, str | None]) -> dict[str, list[Row]]:
    """A cell may hold a longer path than the file's name in the corpus."""
    found: dict[str, list[Row]] = {}
    for row in rows:
        key = fold(row.cell(column)).replace("\\", "/")
        while key and key not in owners:
            key = key.partition("/")[2]
        if owner := owners.get(key):
            found.setdefault(owner, []).append(row)
    return found
