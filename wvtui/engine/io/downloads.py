"""One file from an http(s) address: whole and checked, or not at all.

What has arrived waits in the cache, so that a broken transfer goes on with an HTTP range request.
"""

import errno
import hashlib
import re
import shutil
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path

import requests
from urllib3.exceptions import InvalidHeader, MaxRetryError
from urllib3.util import Retry

from wvtui.engine.common import display
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.io.catalogue import public_address
from wvtui.engine.storage.atomic import flush_to_disk, replacing, require_disk_space
from wvtui.engine.storage.home import make_folder
from wvtui.engine.storage.records import Damaged, read_record, write_record

_CHUNK_BYTES = 1 << 16
_CONNECT_SECONDS = 10
_SILENCE_SECONDS = 60
_RETRY = Retry(
    total=8,
    status_forcelist=(408, 429, 500, 502, 503, 504),
    backoff_factor=1,
    backoff_max=30,
    retry_after_max=120,
)
"""It waits two minutes in all, and starts afresh whenever a try has got further than the others."""

_BEYOND_THE_END = HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE
_BREAKS = (requests.ConnectionError, requests.Timeout, requests.exceptions.ChunkedEncodingError)


class _Incomplete(requests.RequestException):
    """The answer ended in good order, but before the file did."""


def download_file(
    url: str,
    file: str,
    part: str,
    *,
    size: int | None = None,
    checksum: str | None = None,
    progress: Progress = silent,
) -> None:
    """Collect the bytes in `part`, which only this call may write, and then move it to `file`."""
    received = _Part(Path(part))
    for _ in range(2):
        transfer = _Transfer(url, received, size, bool(checksum), progress)
        transfer.complete()
        if not (fault := _fault(received, size, checksum, progress)):
            received.move_to(Path(file))
            return
        received.discard()
        if not transfer.is_pieced:  # else the older bytes may be to blame, and are fetched anew
            break
    raise WvtuiError(
        f"The download of {public_address(url)} was thrown away, since {fault}. Try again."
    )


class _Part:
    """The first bytes of a file, and a record beside them of the version that they belong to."""

    def __init__(self, path: Path) -> None:
        self.path, self._record = path, path.with_suffix(".json")
        make_folder(path.parent)
        self.validator: str | None = None
        self.total: int | None = None
        try:
            record = read_record(self._record)
            self.validator, self.total = record["validator"], record["total"]
        except (FileNotFoundError, Damaged, KeyError):
            self.discard()

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def begin(self, validator: str | None, total: int | None) -> None:
        self.discard()  # first, so that no kill leaves old bytes under the new record
        self.validator, self.total = validator, total
        write_record(self._record, {"validator": validator, "total": total})
        self.path.touch()

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
        self._record.unlink(missing_ok=True)

    def move_to(self, file: Path) -> None:
        make_folder(file.parent)
        flush_to_disk(self.path)
        try:
            self.path.replace(file)
            flush_to_disk(file.parent)
        except OSError as error:
            if error.errno != errno.EXDEV:  # the cache may be a link to another disk
                raise
            with self.path.open("rb") as source, replacing(file) as copy:
                shutil.copyfileobj(source, copy)
        self.discard()


class _Transfer:
    def __init__(
        self, url: str, part: _Part, size: int | None, has_checksum: bool, progress: Progress
    ) -> None:
        self._url, self._shown, self._part = url, public_address(url), part
        self._size, self._has_checksum, self._progress = size, has_checksum, progress
        self._was_answered, self._furthest = False, 0
        self.is_pieced = False
        """Whether the part's bytes come from more than one answer."""

    def complete(self) -> None:
        """Mounted on a session, `Retry` would not see a body break off, so it is applied here."""
        retry = _RETRY
        while True:
            before = self._furthest
            try:
                self._request()
                return
            except (requests.RequestException, ValueError) as error:
                retry = _RETRY if self._furthest > before else retry
                if not self._is_transient(error):
                    raise self._failure(error) from error
                try:
                    retry = retry.increment("GET", error=error)
                except MaxRetryError:
                    raise self._failure(error) from error
                self._report("trying again to download", self._part.size)
                _wait(retry, getattr(error, "response", None))

    def _request(self) -> None:
        # Ranges count the bytes as they are sent, so the server must not compress them.
        headers, part = {"Accept-Encoding": "identity"}, self._part
        if start := self._resume_point():
            headers["Range"] = f"bytes={start}-"
            if part.validator:
                headers["If-Range"] = part.validator
        timeout = (_CONNECT_SECONDS, _SILENCE_SECONDS)
        with requests.get(self._url, headers=headers, stream=True, timeout=timeout) as response:
            self._was_answered, status = True, response.status_code
            if status == HTTPStatus.PARTIAL_CONTENT and start and self._fits(response, start):
                self.is_pieced = True
            elif status == HTTPStatus.PARTIAL_CONTENT or (start and status == _BEYOND_THE_END):
                part.discard()
                raise _Incomplete
            else:  # the whole file: the first try, a new version, or a server without ranges
                response.raise_for_status()
                self.is_pieced, start = False, 0
                part.begin(_validator(response), _length(response))
            self._receive(response, start)

    def _resume_point(self) -> int:
        """Without a validator or a checksum, nothing would expose a mix of two versions."""
        part = self._part
        if not (part.validator or self._has_checksum):
            return 0
        total = part.total or self._size
        # Of a complete part the last byte is asked for again, since no range can be empty.
        return min(part.size, total - 1) if total else part.size

    def _fits(self, response: requests.Response, start: int) -> bool:
        """Whether the answer continues the part. Some servers obey Range and overlook If-Range."""
        span = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", response.headers.get("Content-Range", ""))
        part = self._part
        if not span or int(span[1]) != start or _is_encoded(response):
            return False
        if part.total not in (None, int(span[2])):
            return False
        part.total = int(span[2])
        return _validator(response) in (None, part.validator)

    def _receive(self, response: requests.Response, start: int) -> None:
        part = self._part
        if self._size is not None and part.total not in (None, self._size):
            part.discard()
            raise WvtuiError(
                f"{self._shown} has {part.total:,} bytes instead of the catalogue's "
                f"{self._size:,}, so it was not downloaded."
            )
        total = part.total or self._size or 0
        require_disk_space(part.path, total - start, self._shown)
        with part.path.open("r+b") as file:
            file.seek(start)
            for chunk in response.iter_content(_CHUNK_BYTES):
                file.write(chunk)
                file.flush()
                self._furthest = max(self._furthest, file.tell())
                self._report("downloading", file.tell())
                if self._size is not None and file.tell() > self._size:
                    return  # it is not the catalogue's file, and may never end
            if file.tell() < total:
                raise _Incomplete

    def _report(self, phase: str, size: int) -> None:
        total = self._part.total or self._size
        done = min(1.0, size / total) if total else None
        self._progress(f"{phase} {display.size(total or size)}", done)

    def _is_transient(self, error: Exception) -> bool:
        if isinstance(error, requests.HTTPError) and error.response is not None:
            return _RETRY.is_retry("GET", error.response.status_code)
        # If the first request gets no answer, there is no network, and retrying would not help.
        is_unreachable = any(isinstance(why, MaxRetryError) for why in error.args)
        if not self._was_answered and (is_unreachable or isinstance(error, requests.Timeout)):
            return False
        return isinstance(error, (*_BREAKS, _Incomplete))

    def _failure(self, error: Exception) -> WvtuiError:
        message = f"Cannot download {self._shown}: {_cause(error)}."
        if kept := self._resume_point():
            message += f" The same command goes on from the {display.size(kept)} that arrived."
        else:
            self._part.discard()
        return WvtuiError(message)


def _wait(retry: Retry, response: requests.Response | None) -> None:
    """As long as the server asks for with Retry-After, or else with exponential backoff."""
    with suppress(InvalidHeader):
        if response is not None and retry.sleep_for_retry(response.raw):
            return
    retry.sleep()


def _validator(response: requests.Response) -> str | None:
    """If-Range takes a strong ETag, or a date if there is no ETag at all (RFC 9110, 13.1.5)."""
    if tag := response.headers.get("ETag"):
        return None if tag.startswith("W/") else tag
    return response.headers.get("Last-Modified")


def _is_encoded(response: requests.Response) -> bool:
    return response.headers.get("Content-Encoding", "identity").lower() != "identity"


def _length(response: requests.Response) -> int | None:
    length = response.headers.get("Content-Length", "")
    return int(length) if length.isdecimal() and not _is_encoded(response) else None


def _fault(part: _Part, size: int | None, checksum: str | None, progress: Progress) -> str | None:
    if size is not None and part.size != size:
        return f"it has {part.size:,} bytes instead of {size:,}"
    if checksum:
        progress("checking", None)
        algorithm, _, expected = checksum.partition(":")
        # Without the flag, a system in FIPS mode refuses MD5.
        hasher = hashlib.new(algorithm, usedforsecurity=False)
        with part.path.open("rb") as file:
            if hashlib.file_digest(file, lambda: hasher).hexdigest() != expected:
                return "its checksum is not the catalogue's"
    return None


def _cause(error: Exception) -> str:
    if isinstance(error, requests.HTTPError) and (response := error.response) is not None:
        is_busy = _RETRY.is_retry("GET", response.status_code)
        remedy = "Try again later" if is_busy else "Check the address"
        return f"the server answers {response.status_code} {response.reason}. {remedy}"
    if isinstance(error, ValueError):
        return "that is no valid address"
    if isinstance(error, requests.exceptions.SSLError):
        return "its certificate is not trusted. REQUESTS_CA_BUNDLE names your site's certificates"
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return "the server does not answer. Check the network; https_proxy names a proxy"
    return "the transfer broke off. Try again"
