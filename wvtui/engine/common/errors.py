"""The errors that reach the user as one message."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

_REMEDIES = {
    errno.ENOSPC: "Free some space, or set WVTUI_HOME to a folder on another disk.",
    errno.EDQUOT: "Free some of your quota, or set WVTUI_HOME to a folder on another disk.",
    errno.EROFS: "Write somewhere else; WVTUI_HOME names the workspace.",
    errno.EACCES: "Check its permissions; WVTUI_HOME names the workspace.",
}


class WvtuiError(Exception):
    """A problem that the user can fix. The message names the cause and the way out."""


class UsageError(WvtuiError):
    """A wrong call, such as a setting outside its range."""


@contextmanager
def explained() -> Iterator[None]:
    """Turn what the system refuses (a full disk, a locked folder) into a WvtuiError."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        place = f": {error.filename}" if error.filename else ""
        remedy = _REMEDIES.get(error.errno or 0, "")
        raise WvtuiError(f"{error.strerror or error}{place}. {remedy}".strip()) from error
    except MemoryError as error:
        raise WvtuiError("Out of memory. Use fewer words or dimensions.") from error
