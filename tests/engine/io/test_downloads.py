"""A download tries again, and goes on from what has arrived, but never mixes two versions."""

import errno
import gzip
import hashlib
import random
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.engine.runs.running import command
from tests.engine.runs.signalling import launched
from tests.support import wait_until, wvtui
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.io.catalogue import items
from wvtui.engine.io.downloads import download_file
from wvtui.engine.library.downloads import download, is_in_use
from wvtui.engine.library.opening import open_model
from wvtui.engine.storage.digests import digest
from wvtui.engine.storage.home import own_cache

BLOCK = 1 << 16
CONTENT, OTHER = (random.Random(seed).randbytes(12 * BLOCK) for seed in (1, 2))
CUT = ("cut", BLOCK)
CATALOGUED = {"size": len(CONTENT), "checksum": f"md5:{hashlib.md5(CONTENT).hexdigest()}"}


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The pauses between tries, which are noted and not made."""
    noted = []
    clock = SimpleNamespace(sleep=noted.append, time=time.time)
    monkeypatch.setattr("urllib3.util.retry.time", clock)
    return noted


@pytest.fixture
def part(tmp_path):
    return tmp_path / "cache" / "part"


@pytest.fixture
def get(site, tmp_path, part):
    site.files["/file"] = CONTENT

    def get(address=site.address, **expected):
        download_file(f"{address}/file", str(tmp_path / "file"), str(part), **expected)
        assert not list(part.parent.iterdir())
        return (tmp_path / "file").read_bytes()

    return get


def interrupt(site, get, blocks=2, **expected):
    """Leave so many blocks of the file behind."""
    site.faults = [("cut", blocks * BLOCK), 403]
    with pytest.raises(WvtuiError, match="403") as caught:
        get(**expected)
    site.starts.clear()
    return str(caught.value)


@pytest.mark.parametrize("validator", ["ETag", "Last-Modified"])
def test_a_transfer_goes_on_as_often_as_it_gets_further(site, get, validator):
    site.validator, site.faults = validator, [CUT] * 11
    assert get() == CONTENT
    assert site.starts == list(range(0, len(CONTENT), BLOCK))


@pytest.mark.parametrize("validator", [None, "weak"])
def test_without_a_strong_validator_only_a_checksum_allows_going_on(site, get, validator):
    site.validator, site.faults = validator, [CUT]
    assert get() == CONTENT
    site.faults = [CUT]
    assert get(**CATALOGUED) == CONTENT
    assert site.starts == [0, 0, 0, BLOCK]


def test_a_server_that_ignores_ranges_sends_the_whole_file_again(site, get):
    site.ignores, site.faults = {"Range"}, [CUT, CUT]
    assert get() == CONTENT


def test_a_server_may_send_less_than_the_range(site, get):
    site.longest_range, site.faults = 6 * BLOCK, [CUT]
    assert get() == CONTENT
    assert site.starts == [0, BLOCK, 7 * BLOCK]


def test_without_a_length_the_catalogues_size_exposes_a_cut(site, get):
    site.tells_length, site.faults = False, [CUT]
    assert get(**CATALOGUED) == CONTENT
    assert site.starts == [0, BLOCK]


def test_an_answer_that_is_compressed_unasked_is_never_continued(site, get):
    site.compresses, site.faults = True, [("cut", 3 * BLOCK)]
    assert get() == CONTENT
    assert site.starts[-1] == 0


@pytest.mark.parametrize("validator", ["ETag", "Last-Modified"])
@pytest.mark.parametrize("ignores", [set(), {"If-Range"}], ids=["obedient", "careless"])
@pytest.mark.parametrize("changed", [OTHER, OTHER[:BLOCK]], ids=["as long", "shorter"])
def test_a_file_that_has_changed_is_fetched_anew(site, get, validator, ignores, changed):
    site.validator, site.ignores = validator, ignores
    assert "The same command goes on from" in interrupt(site, get)
    site.files["/file"] = changed
    assert get() == changed
    assert site.starts == ([2 * BLOCK, 0] if ignores else [2 * BLOCK])


def test_the_checksum_covers_the_bytes_of_an_earlier_try(site, get, part):
    interrupt(site, get, **CATALOGUED)
    part.write_bytes(OTHER[: 2 * BLOCK])
    assert get(**CATALOGUED) == CONTENT
    assert site.starts == [2 * BLOCK, 0]


def test_a_wrong_file_is_thrown_away_though_it_always_comes_in_pieces(site, get, part):
    site.files["/file"], site.faults = OTHER, [("cut", 7 * BLOCK)] * 50
    with pytest.raises(WvtuiError, match="checksum"):
        get(**CATALOGUED)
    assert site.starts == [0, 7 * BLOCK] * 2
    assert not list(part.parent.iterdir())


def test_a_part_whose_record_is_damaged_is_not_trusted(site, get, part):
    interrupt(site, get)
    part.with_suffix(".json").write_text("{")
    assert get() == CONTENT
    assert site.starts == [0]


def test_a_download_that_was_cancelled_while_checking_is_not_repeated(site, get):
    def cancel(phase, done):
        if phase == "checking":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        get(**CATALOGUED, progress=cancel)
    assert get(**CATALOGUED) == CONTENT
    assert site.starts == [0, len(CONTENT) - 1]


def test_a_busy_server_is_asked_again_after_growing_pauses(site, get, waits):
    site.faults = ["hang up", 500, 502, 503, 429]
    assert get() == CONTENT
    assert waits == [2, 4, 8, 16]


@pytest.mark.parametrize(("asked", "waited"), [("7", [7]), ("86400", [120]), ("soon", [])])
def test_retry_after_is_obeyed_within_reason(site, get, waits, asked, waited):
    site.faults, site.headers = [503], {"Retry-After": asked}
    assert get() == CONTENT
    assert waits == waited


@pytest.mark.parametrize(("fault", "message"), [(503, "503"), (CUT, "broke off")])
def test_tries_that_get_no_further_come_to_an_end(site, get, waits, fault, message):
    site.ignores, site.faults = {"Range"}, [fault] * 50
    with pytest.raises(WvtuiError, match=message):
        get()
    assert (len(site.requests), sum(waits)) == (9, 120)


@pytest.mark.parametrize("status", [401, 403, 404, 410, 416])
def test_a_refusal_is_not_tried_again(site, get, status):
    site.faults = [status]
    with pytest.raises(WvtuiError, match=str(status)):
        get()
    assert len(site.requests) == 1


def test_without_a_connection_it_fails_at_once_and_keeps_the_part(site, get, part, waits):
    interrupt(site, get)
    waits.clear()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(WvtuiError, match="Check the network"):
            get(f"http://127.0.0.1:{deaf.getsockname()[1]}")
    assert not waits
    assert part.read_bytes() == CONTENT[: 2 * BLOCK]


def test_a_server_that_never_says_a_word_is_not_tried_again(get, waits, monkeypatch):
    monkeypatch.setattr("wvtui.engine.io.downloads._SILENCE_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as mute, pytest.raises(WvtuiError, match="answer"):
        get(f"http://127.0.0.1:{mute.getsockname()[1]}")
    assert not waits


def test_a_connection_that_is_lost_midway_is_waited_for(site, get):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        site.headers = {"Location": f"http://127.0.0.1:{deaf.getsockname()[1]}/"}
        site.faults = [CUT, 307, 307]
        assert get() == CONTENT
    assert site.starts == [0, BLOCK, BLOCK, BLOCK]


@pytest.mark.slow
def test_a_transfer_that_falls_silent_goes_on_over_a_new_connection(site, get, monkeypatch):
    monkeypatch.setattr("wvtui.engine.io.downloads._SILENCE_SECONDS", 5)
    site.faults = [("stall", BLOCK)]
    assert get() == CONTENT
    assert site.starts == [0, BLOCK]


def test_only_the_rest_has_to_fit_on_the_disk(site, get, monkeypatch):
    interrupt(site, get, blocks=10)
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=BLOCK))
    with pytest.raises(WvtuiError, match="larger disk"):
        get()
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=2 * BLOCK))
    assert get() == CONTENT


def test_the_cache_may_lie_on_another_disk(get, part, monkeypatch):
    rename = Path.replace

    def rename_within_a_disk(path, target):
        if path == part:
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        return rename(path, target)

    monkeypatch.setattr(Path, "replace", rename_within_a_disk)
    assert get() == CONTENT


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=["cancelled", "killed"])
def test_the_command_goes_on_where_it_was_ended(site, number):
    site.offer("story", "corpus", CONTENT)
    site.faults, item = [("stall", 2 * BLOCK)], items()["story"]
    part = own_cache("downloads", digest(item.url))
    with launched(command("download", "story")) as first:
        wait_until(lambda: part.exists() and part.stat().st_size == 2 * BLOCK)
        assert [is_in_use(path) for path in part.parent.iterdir()] == [True] * 3
        first.signal_all(number) if number == signal.SIGKILL else first.process.send_signal(number)
        first.wait_until_gone()
    assert item.local is None
    assert not any(map(is_in_use, part.parent.iterdir()))
    wvtui("download", "story")
    assert item.local.read_bytes() == CONTENT
    assert site.starts == [0, 2 * BLOCK]


def test_two_downloads_at_once_fetch_and_convert_the_file_once(site):
    site.offer("small", "vectors", gzip.compress(b"2 2\na 1 0\nb 0 1\n"))
    site.faults, phases = [("stall", 5)], []
    with launched(command("download", "small")) as first, ThreadPoolExecutor() as pool:
        try:
            wait_until(lambda: site.requests)
            second = pool.submit(download, items()["small"], lambda phase, _: phases.append(phase))
            assert "waiting for another download" in wait_until(lambda: phases)[0]
        finally:
            site.over.set()
        assert (first.process.wait(), second.result()) == (0, items()["small"].local)
    assert open_model("small").vectors.tolist() == [[1, 0], [0, 1]]
    assert len(site.requests) == 1
