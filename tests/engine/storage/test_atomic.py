import os

import numpy as np
import pytest

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.storage.arrays import ArrayWriter, map_array
from wvtui.engine.storage.atomic import building, remove_folder, replacing
from wvtui.engine.storage.digests import file_digest
from wvtui.engine.storage.home import find_folder, own_folder
from wvtui.engine.storage.records import FORMAT, read_record, write_record


def test_a_failed_write_keeps_the_old_file(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "file") as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_of_two_who_build_one_folder_the_second_is_told(tmp_path):
    with pytest.raises(FileExistsError), building(tmp_path / "model") as late:
        (late / "owner").write_text("late")
        with building(tmp_path / "model") as early:
            (early / "owner").write_text("early")
    assert [path.read_text() for path in tmp_path.rglob("owner")] == ["early"]


def test_files_follow_the_umask_so_that_a_group_can_share_them(tmp_path):
    usual = os.umask(0o002)
    try:
        with building(tmp_path / "model") as folder:
            write_record(folder / "model.json", {})
    finally:
        os.umask(usual)
    assert (tmp_path / "model").stat().st_mode & 0o777 == 0o775
    assert (tmp_path / "model/model.json").stat().st_mode & 0o777 == 0o664


def test_removing_a_link_spares_its_target(tmp_path):
    (tmp_path / "theirs/model").mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "theirs")
    remove_folder(tmp_path / "link")
    assert [path.name for path in tmp_path.rglob("*")] == ["theirs", "model"]


@pytest.mark.parametrize(
    "name", ["..", "../up", "/etc", "a/b", ".hidden", "-x", "", "a\n", "x" * 81]
)
def test_a_name_cannot_lead_outside_the_workspace(workspace, name):
    (workspace / "models").mkdir(parents=True)
    assert find_folder(name) is None
    with pytest.raises(WvtuiError, match="cannot be a name"):
        own_folder(name)


def test_a_newer_format_is_refused_by_name(tmp_path):
    write_record(tmp_path / "model.json", {"format": FORMAT + 1})
    with pytest.raises(WvtuiError, match=f"format version {FORMAT + 1}.*Upgrade"):
        read_record(tmp_path / "model.json")


def test_an_array_grows_piece_by_piece_and_a_cut_is_noticed(tmp_path):
    path, rows = tmp_path / "rows.npy", np.arange(3000, dtype=np.float32).reshape(-1, 3)
    with ArrayWriter(path, np.float32, (3,)) as writer:
        for part in np.split(rows, [0, 7]):
            writer.append(part)
    assert np.array_equal(np.load(path), rows)
    os.truncate(path, 500)
    with pytest.raises(WvtuiError, match="cut off"):
        map_array(path)


def test_a_large_file_that_changes_gets_a_new_digest_even_with_its_old_date(tmp_path):
    path = tmp_path / "large"
    path.write_bytes(bytes(20 << 20))
    first, before = file_digest(path), path.stat()
    assert file_digest(path, lambda *_: pytest.fail("read again")) == first
    with path.open("r+b") as file:
        file.write(b"x")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert file_digest(path) != first
