import gzip
import sys

import pexpect
import pytest

from tests.engine.io.saving import zipped
from tests.support import wvtui, wvtui_json
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.progress import silent
from wvtui.engine.corpus.files import locate
from wvtui.engine.io.catalogue import NotDownloaded, items
from wvtui.engine.library.cleaning import clean_workspace
from wvtui.engine.library.downloads import CACHE, address_locked, download
from wvtui.engine.library.exchange import import_model
from wvtui.engine.library.opening import open_model
from wvtui.engine.library.sharing import is_shared
from wvtui.engine.storage.digests import digest
from wvtui.engine.storage.home import own_cache
from wvtui.engine.vectors.format_detection import SeveralFiles

PACKED = gzip.compress(b"2 2\na 1 0\nb 0 1\n")


def leftovers(workspace):
    files = (path for path in workspace.rglob("*") if path.is_file())
    return [path for path in files if path.suffix not in (".tsv", ".lock")]


def test_the_catalogue_lists_sizes_and_checksums():
    listed = {entry["name"]: entry for entry in wvtui_json("download")}
    assert {"text8", "word2vec-google-news-300", "men", "de-simlex"} <= set(listed)
    for entry in listed.values():
        assert entry["bytes"] > 0
        assert entry["url"].startswith("https://")
        assert not entry["downloaded"]


def test_vectors_are_fetched_only_on_request_and_only_once(site, workspace):
    site.offer("small", "vectors", PACKED)
    with pytest.raises(NotDownloaded, match=rf"wvtui download small.*{len(PACKED)} B"):
        open_model("small")
    assert not site.requests
    assert f"({len(PACKED)} B)" in wvtui("download", "small").stderr.splitlines()[0]
    download(items()["small"])
    assert open_model("small").vectors.tolist() == [[1, 0], [0, 1]]
    assert len(site.requests) == 1
    assert not list(workspace.glob("downloads/*"))


def test_a_downloaded_corpus_is_found_by_name_shared_and_removed(site, workspace, monkeypatch):
    site.offer("story", "corpus", gzip.compress(b"once upon a time\n"))
    with pytest.raises(NotDownloaded):
        locate(["story"])
    workspace.chmod(0o700)
    path = download(items()["story"])
    assert path.stat().st_mode & 0o777 == 0o600
    wvtui("share", "story")
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o644, 0o711)
    with monkeypatch.context() as student:
        student.setenv("WVTUI_HOME", str(workspace / "elsewhere"))
        student.setenv("WVTUI_PATH", str(workspace))
        assert locate(["story"]) == [path]
    wvtui("remove", "story", "--yes")
    assert not path.exists()


def test_a_download_into_a_workspace_that_its_owner_has_opened_is_shared(site, workspace):
    site.offer("small", "vectors", PACKED)
    workspace.chmod(0o755)
    assert is_shared(download(items()["small"]))


def test_clean_frees_an_unfinished_download_unless_it_is_in_use():
    part = own_cache(CACHE, digest(address := "http://localhost/file"))
    with address_locked(address, silent):
        part.write_bytes(b"the beginning")
        clean_workspace()
        assert part.exists()
    clean_workspace()
    assert not part.exists()


@pytest.mark.parametrize(
    ("served", "tells_length", "message"),
    [
        (PACKED[:-1] + b"x", True, "checksum"),
        (PACKED + b"x", True, "bytes instead of"),
        (PACKED + b"x", False, "bytes instead of"),
        (None, True, "404"),
    ],
    ids=["altered", "longer", "longer unannounced", "missing"],
)
def test_a_broken_download_is_never_kept(site, workspace, served, tells_length, message):
    site.offer("small", "corpus", PACKED)
    site.files["/small.gz"], site.tells_length = served, tells_length
    with pytest.raises(WvtuiError, match=message):
        download(items()["small"])
    assert not leftovers(workspace)


def test_a_stalled_download_can_be_cancelled(site, workspace):
    site.offer("small", "vectors", PACKED)
    site.faults = [("stall", 5)]

    def cancel(phase, done):
        if site.requests:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        download(items()["small"], cancel)
    assert items()["small"].local is None
    assert {path.parent for path in leftovers(workspace)} <= {workspace / "cache" / "downloads"}


def test_a_zip_at_an_address_is_fetched_once_and_its_secrets_are_not_stored(site, workspace):
    site.files["/all.zip"] = zipped({"1d.txt": "a 1\n", "2d.txt": "a 1 2\n"})
    url = site.address.replace("//", "//me:secret@") + "/all.zip?token=secret"
    with pytest.raises(SeveralFiles, match=r"--member 1d\.txt"):
        import_model(url, "picked")
    model = import_model(url, "picked", member="2d.txt")
    assert (model.dim, len(site.requests)) == (2, 1)
    assert model.about.source.file == f"{site.address}/all.zip/2d.txt"
    assert not list(workspace.glob("cache/addresses/*"))


def test_at_a_terminal_a_lookup_offers_the_download(site):
    site.offer("small", "vectors", PACKED)
    with pexpect.spawn(
        sys.executable, ["-m", "wvtui", "vector", "small", "b"], timeout=120
    ) as child:
        child.expect(rf"Download small \({len(PACKED)} B\)\?")
        assert not site.requests
        child.sendline("y")
        child.expect("0.0\t1.0")


def test_a_faulty_catalogue_names_its_line(workspace):
    workspace.mkdir()
    (workspace / "catalogue.tsv").write_text(
        f"name\tkind\tbytes\tchecksum\turl\n../up\tcorpus\t1\tmd5:{'0' * 32}\thttp://127.0.0.1/\n"
    )
    with pytest.raises(WvtuiError, match="line 2 of"):
        items()
