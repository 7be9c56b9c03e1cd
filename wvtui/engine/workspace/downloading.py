"""One file from an http(s) address: whole and checked, or not at all."""

import shutil
from pathlib import Path

import pooch
import requests

from wvtui.engine.workspace import display
from wvtui.engine.workspace.catalogue import public_address
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.progress import Progress, silent
from wvtui.engine.workspace.writing import replacing

_CHUNK_BYTES = 1 << 16
_PATIENCE_SECONDS = 60


def download_file(
    url: str,
    file: str,
    *,
    size: int | None = None,
    checksum: str | None = None,
    progress: Progress = silent,
) -> None:
    path, shown = Path(file), public_address(url)
    path.parent.mkdir(parents=True, exist_ok=True)
    # pooch's downloader alone: `pooch.retrieve` leaves files that a group cannot read.
    transfer = pooch.HTTPDownloader(
        _Meter(shown, path.parent, size, progress), _CHUNK_BYTES, timeout=_PATIENCE_SECONDS
    )
    with replacing(path) as copy:
        try:
            transfer(url, copy, None)
        except (requests.RequestException, ValueError) as error:
            raise WvtuiError(f"Cannot download {shown}: {_cause(error)}.") from error
        if size is not None and copy.tell() != size:
            raise _broken(shown, f"it has {copy.tell():,} bytes instead of {size:,}")
        if checksum:
            progress("checking", None)
            algorithm, _, expected = checksum.partition(":")
            if pooch.file_hash(copy.name, algorithm) != expected:
                raise _broken(shown, "its checksum is not the catalogue's")


def _broken(shown: str, how: str) -> WvtuiError:
    return WvtuiError(f"The download of {shown} was thrown away, since {how}. Try again.")


def _cause(error: Exception) -> str:
    if isinstance(error, requests.HTTPError) and (response := error.response) is not None:
        return f"the server answers {response.status_code} {response.reason}. Check the address"
    if isinstance(error, ValueError):
        return "that is no valid address"
    if isinstance(error, requests.exceptions.SSLError):
        return "its certificate is not trusted. REQUESTS_CA_BUNDLE names your site's certificates"
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return "the server does not answer. Check the network; https_proxy names a proxy"
    return "the transfer broke off. Try again"


class _Meter:
    """What pooch takes for a progress bar. It also stops a transfer that cannot end well."""

    total = 0

    def __init__(self, shown: str, folder: Path, size: int | None, progress: Progress) -> None:
        self._shown, self._size, self._progress = shown, size, progress
        self._free, self._received, self._ended = shutil.disk_usage(folder).free, 0, False

    def update(self, count: int) -> None:
        if self._ended:
            return
        self._received += count  # pooch counts a short last chunk as a whole one
        total = self._size or self.total
        if total > self._free:
            raise WvtuiError(
                f"{self._shown} has {display.size(total)}, and the workspace only "
                f"{display.size(self._free)} free. Set WVTUI_HOME to a folder on a larger disk."
            )
        phase = f"downloading {display.size(total or self._received)}"
        self._progress(phase, min(1.0, self._received / total) if total else None)

    def reset(self) -> None:
        self._ended = True

    def close(self) -> None:
        pass
