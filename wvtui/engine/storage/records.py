"""The small JSON files that describe models, runs and caches."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.storage.atomic import replacing

Record = dict[str, Any]

FORMAT = 2
"""The version of everything stored. docs/storage.md describes it."""


class Damaged(WvtuiError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is damaged. Restore it, or remove its folder.")


@contextmanager
def expecting_fields(path: Path) -> Iterator[None]:
    """Within the block, a field that is missing or of the wrong kind means a damaged file."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise Damaged(path) from error


def record_bytes(record: Record) -> bytes:
    return json.dumps({"format": FORMAT, **record}, indent=1, allow_nan=False).encode() + b"\n"


def write_record(path: Path, record: Record, *, durable: bool = True, mode: int = 0o666) -> None:
    with replacing(path, durable=durable, mode=mode) as file:
        file.write(record_bytes(record))


def read_record(path: Path) -> Record:
    with expecting_fields(path):
        record: Record = json.loads(path.read_bytes())
        version = int(record.pop("format"))
    if version > FORMAT:
        raise WvtuiError(
            f"{path} has format version {version}, and this wvtui reads up to {FORMAT}. "
            "Upgrade wvtui to open it."
        )
    return record
