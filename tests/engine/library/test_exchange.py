import pytest

from tests.engine.vectors.files import saved
from tests.support import store_model, wvtui, wvtui_json
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.library.exchange import export_model, import_model


def test_import_info_list_and_remove(workspace):
    path = saved("3 2\na 1 0\na 0 1\nb 1 1\n")
    report = wvtui_json("import", path, "--name", "mine")
    assert (report["words"], report["dim"], report["findings"]["duplicates"]) == (2, 2, 1)
    with pytest.raises(WvtuiError, match="in use"):
        import_model(str(path), "mine")
    path.unlink()
    assert wvtui_json("info", "mine") == report
    [entry] = wvtui_json("list")
    on_disk = sum(file.stat().st_size for file in workspace.rglob("*") if file.is_file())
    assert (entry["name"], entry["state"], entry["bytes"]) == ("mine", "finished", on_disk)
    wvtui("remove", "mine", "--yes")
    assert not list(workspace.glob("models/*"))


def test_a_bad_file_gets_one_message_and_leaves_no_model(workspace):
    done = wvtui("import", saved("2 3\na 1 0 2\nb 7\n"), "--name", "mine", code=1)
    [message] = done.stderr.splitlines()
    assert "line 3" in message
    assert not list(workspace.glob("models/*"))


def test_a_file_is_replaced_only_on_request():
    store_model({"new york": [1, 2]})
    command = ["export", "tiny", path := saved("precious"), "--format", "word2vec-text"]
    assert "--force" in wvtui(*command, code=1).stderr
    assert path.read_text() == "precious"
    assert "'new_york'" in wvtui(*command, "--force").stderr
    assert path.read_text() == "1 2\nnew_york 1 2\n"


def test_the_projectors_second_file_is_protected_too():
    labels = saved("precious", "p.metadata.tsv")
    with pytest.raises(WvtuiError, match=r"p\.metadata\.tsv exists"):
        export_model(store_model({"a": [1]}), labels.with_name("p.tsv"), "projector")
    assert list(labels.parent.iterdir()) == [labels]
    assert labels.read_text() == "precious"


def test_an_unfinished_run_is_exported_only_as_partial(tmp_path):
    model = store_model({"a": [1]}, progress=0.4)
    with pytest.raises(WvtuiError, match="--partial"):
        export_model(model, tmp_path / "out", "glove")
    assert "40%" in export_model(model, tmp_path / "out", "glove", partial=True).notes[0]


def test_an_unknown_format_is_a_wrong_call(tmp_path):
    done = wvtui("export", "tiny", tmp_path / "out", "--format", "xml", code=2)
    assert "word2vec-text" in done.stderr
