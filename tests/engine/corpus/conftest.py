import itertools

import pytest

from wvtui.engine.corpus.preparing import prepare_stream
from wvtui.engine.corpus.text_options import TextOptions


@pytest.fixture
def write(tmp_path):
    """Saves text or bytes as a new file."""
    numbers = itertools.count()

    def save(content, name=None):
        path = tmp_path / (name or f"text-{next(numbers)}.txt")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def read(write):
    """The stream of some text or bytes."""
    return lambda content, name=None, **options: prepare_stream(
        [write(content, name)], TextOptions(**options)
    )
