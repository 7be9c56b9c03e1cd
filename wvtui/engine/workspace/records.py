"""The small JSON files that describe models, runs and caches."""

import json
from pathlib import Path
from typing import Any

from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.writing import replacing

Record = dict[str, Any]

FORMAT = 1
"""The version of everything stored. docs/storage.md describes it."""


def write_record(path: Path, record: Record, *, durable: bool = True) -> None:
    text = json.dumps({"format": FORMAT, **record}, indent=1, allow_nan=False)
    with replacing(path, durable=durable) as file:
        file.write(text.encode() + b"\n")


def read_record(path: Path) -> Record:
    try:
        record: Record = json.loads(path.read_bytes())
        version = int(record.pop("format"))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise WvtuiError(f"{path} is damaged. Restore it, or remove its folder.") from error
    if version > FORMAT:
        raise WvtuiError(
            f"{path} has format version {version}, and this wvtui reads up to {FORMAT}. "
            "Upgrade wvtui to open it."
        )
    return record
