"""A model is whole by itself: it can be copied, exported, imported and renamed."""

import io
import shutil
import tarfile

import pytest

import wvtui as api
from tests.engine.runs.running import ENDLESS, QUICK, run_here, training
from tests.support import ROOT, store_model, wvtui, wvtui_json
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.corpus.tokenizer import model_tokenizer
from wvtui.engine.library.cleaning import clean_workspace
from wvtui.engine.library.exchange import export_model, import_model
from wvtui.engine.library.indexing import build_index
from wvtui.engine.library.listing import description, entries, verify
from wvtui.engine.library.opening import open_model
from wvtui.engine.library.renaming import rename
from wvtui.engine.runs import control, creating, runner
from wvtui.engine.runs.run import find_run
from wvtui.engine.runs.status import State
from wvtui.engine.search.documents import nearest_documents
from wvtui.engine.search.index import find_index
from wvtui.engine.training.fine_tuning import settings_after


@pytest.fixture
def table(corpus):
    """With a phrase, ids, and a sentence that must not travel with a model."""
    lines = [*corpus.read_text().splitlines()[:600], *["new york"] * 40, "zebras outnumber yaks"]
    rows = "".join(f"doc-{number},{line}\n" for number, line in enumerate(lines))
    (path := corpus.with_name("table.csv")).write_text(f"key,text\n{rows}")
    return path


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    return lambda: monkeypatch.setenv("WVTUI_HOME", str(tmp_path / "elsewhere"))


def trained(table, algorithm, name="run", **values):
    columns = {"text_field": "text", "id_field": "key"}
    return run_here(name, table, algorithm=algorithm, phrases=True, **columns, **values)


def all_about(name):
    model, report = open_model(name), find_run(name).report()
    about = {k: v for k, v in description(model).items() if k not in ("name", "folder", "bytes")}
    found = {
        "arrays": {path.name: path.read_bytes() for path in model.folder.glob("*.npy")},
        "tokens": model_tokenizer(model.about, model.folder)("in New York"),
        "run": [report[key] for key in ("state", "settings", "history", "score_history", "loss")],
    }
    if "documents.npy" in found["arrays"]:
        found["documents"] = [
            (d.id, d.number, d.similarity) for d in nearest_documents(model, "new york").documents
        ]
    found["arrays"].pop("checksums.npy", None)  # a model of format 1 gains them
    return about | found


@pytest.mark.parametrize(
    ("algorithm", "file"),
    [("fasttext", "m.wvtui"), ("doc2vec", "m.wvtui.gz"), ("glove", "m.zip"), ("svd", "m")],
)
def test_one_file_restores_a_model_in_another_workspace(
    table, tmp_path, elsewhere, algorithm, file
):
    trained(table, algorithm)
    before = all_about("run")
    assert before["tokens"] == ["in", "new_york"]
    assert all(own_id.startswith("doc-") for own_id, *_ in before.get("documents", []))
    exported = export_model(open_model("run"), tmp_path / file, "wvtui")
    assert exported.files == [str(tmp_path / file)]
    assert b"zebras" not in (tmp_path / file).read_bytes()
    elsewhere()
    import_model(str(tmp_path / file), "copy")
    assert all_about("copy") == before
    assert len(open_model(str(tmp_path / file), limit=5)) == 5


@pytest.mark.parametrize("how", ["copy", "import", "own archive"])
def test_a_models_folder_is_enough(table, tmp_path, elsewhere, how):
    folder = trained(table, "doc2vec").folder
    before = all_about("run")
    elsewhere()
    if how == "copy":
        shutil.copytree(folder, tmp_path / "elsewhere/models/copy")
    elif how == "import":
        wvtui("import", folder, "--name", "copy")
    else:
        archive = shutil.make_archive(tmp_path / "mine", "gztar", folder.parent, folder.name)
        import_model(archive, "copy")
    assert all_about("copy") == before
    tuned = run_here("tuned", table, open_model("copy"), text_field="text")
    assert tuned.status().state == State.FINISHED
    assert open_model("tuned").counts[open_model("tuned").words.row("new_york")] == 80


def test_a_model_of_format_1_gains_phrases_and_checksums_on_the_way(workspace, tmp_path, elsewhere):
    shutil.copytree(ROOT / "tests/stored/format-1", workspace)
    before = all_about("doc2vec")
    wvtui("export", "doc2vec", tmp_path / "m.wvtui", "--format", "wvtui")
    elsewhere()
    assert import_model(str(tmp_path / "m.wvtui"), "copy").check.method == "checksums"
    assert all_about("copy") == before


def test_an_unfinished_run_resumes_where_it_was_imported(corpus, tmp_path, elsewhere):
    run_here("whole", corpus)
    whole = open_model("whole").vectors
    run_here("run", corpus, stop_at=0.4)
    export_model(open_model("run"), tmp_path / "m", "wvtui", partial=True)
    elsewhere()
    import_model(str(tmp_path / "m"), "copy")
    run = find_run("copy")
    assert run.status().state == State.STOPPED
    runner.execute(run)
    assert (open_model("copy").vectors == whole).all()


@pytest.mark.parametrize("harm", ["cut off", "flipped"])
def test_a_damaged_file_is_not_imported(tmp_path, harm):
    model = store_model({f"w{row}": [row, 1.5] for row in range(999)})
    export_model(model, path := tmp_path / "m.wvtui", "wvtui")
    content = bytearray(path.read_bytes())
    place = content.index(model.vectors[500:502].tobytes())
    content[place] ^= 1
    path.write_bytes(content[:place] if harm == "cut off" else content)
    with pytest.raises(WvtuiError, match=r"m\.wvtui.* damaged") as refusal:
        import_model(str(path), "copy")
    assert ".partial" not in str(refusal.value)
    assert [entry.name for entry in entries()] == ["tiny"]


def test_no_member_of_the_file_is_lost_or_changed_unnoticed(table, tmp_path):
    trained(table, "doc2vec")
    export_model(open_model("run"), path := tmp_path / "m.wvtui", "wvtui")
    content = path.read_bytes()
    with tarfile.open(path) as archive:
        members = archive.getmembers()
    for member in members:
        last = member.offset_data + member.size - 2
        changed = content[:last] + bytes([content[last] ^ 1]) + content[last + 1 :]
        for number, damaged in enumerate((content[: member.offset], changed)):
            (copy := tmp_path / f"{member.offset}-{number}").write_bytes(damaged)
            with pytest.raises(WvtuiError):
                import_model(str(copy), "copy")


def test_a_folder_without_its_phrases_and_ids_is_not_whole(table):
    shutil.rmtree(trained(table, "doc2vec").folder / "corpus")
    for use in (verify, lambda model: nearest_documents(model, "new york")):
        with pytest.raises(WvtuiError, match="corpus is missing"):
            use(open_model("run"))


def test_a_folder_of_format_1_brings_its_phrases_from_its_workspace(tmp_path):
    old = shutil.copytree(ROOT / "tests/stored/format-1", tmp_path / "old")
    import_model(str(old / "models/doc2vec"), "copy")
    shutil.rmtree(old / "cache")
    assert all_about("copy")["tokens"] == ["in", "new_york"]
    assert "cannot tokenise" in wvtui("import", old / "models/doc2vec", "--name", "late").stderr


def test_only_a_models_own_files_are_taken_from_an_archive(workspace, tmp_path):
    export_model(store_model({"a": [1, 0]}), path := tmp_path / "m.wvtui", "wvtui")
    with tarfile.open(path, "a") as archive:
        for name in ("../outside.npy", "snapshots/000001/../../../outside.npy", "stop.request"):
            archive.addfile(tarfile.TarInfo(name), io.BytesIO())
    folder = import_model(str(path), "copy").folder.parents[1]
    assert sorted(path.name for path in folder.iterdir()) == ["current", "snapshots"]
    assert not list(tmp_path.rglob("outside.npy"))


def test_a_part_of_a_model_is_no_whole_model(tmp_path):
    store_model({"a": [1, 0], "b": [0, 1]})
    with pytest.raises(WvtuiError, match="Leave out --limit"):
        export_model(open_model("tiny", limit=1), tmp_path / "m", "wvtui")
    export_model(open_model("tiny"), tmp_path / "m", "wvtui")
    with pytest.raises(WvtuiError, match="leave out --limit"):
        import_model(str(tmp_path / "m"), "copy", limit=1)


def test_a_renamed_model_keeps_everything_and_its_index(table):
    trained(table, "skipgram")
    before = all_about("run")
    build_index(open_model("run"))
    assert wvtui_json("rename", "run", "better")["name"] == "better"
    clean_workspace()
    assert all_about("better") == before and find_index(open_model("better"))
    assert [entry.name for entry in entries()] == ["better"]


def test_a_renamed_run_of_piped_text_is_still_the_same_run(corpus):
    text = corpus.read_text()
    wvtui("train", "-", "--name", "run", *QUICK, input=text)
    rename("run", "better")
    wvtui("train", "-", "--name", "better", "--resume", *QUICK, input=text)


def test_a_rename_that_would_do_harm_is_refused(corpus):
    run_here("base", corpus)
    store_model({"a": [1, 0]})
    base = open_model("base")
    creating.create_run("waiting", [corpus], settings_after(base, {}), base)
    wvtui("train", corpus, "--name", "busy", "--detach", *ENDLESS)
    training("busy")
    for name, new_name, reason in [
        ("tiny", "base", "in use"),
        ("tiny", "../up", "cannot be a name"),
        ("wiki-mini", "mine", "no model or run"),
        ("busy", "other", "Stop it first"),
        ("base", "other", "waiting has yet to read base"),
    ]:
        with pytest.raises(WvtuiError, match=reason):
            rename(name, new_name)
    assert [entry.name for entry in entries()] == ["base", "busy", "tiny", "waiting"]


def test_a_fine_tuning_command_resumes_without_its_base(table, workspace):
    trained(table, "skipgram", "base")
    run_here("tuned", table, open_model("base"), stop_at=0.3, text_field="text")
    control.remove("base")
    shutil.rmtree(workspace / "cache")
    command = ["train", table, "--name", "tuned", "--resume", "--text-field", "text", "--from"]
    assert "another --window" in wvtui(*command, "base", "--window", 2, code=1).stderr
    assert "no model or file 'other'" in wvtui(*command, "other", code=1).stderr
    assert wvtui_json(*command, "base")["state"] == "finished"
    assert all_about("tuned")["tokens"] == ["in", "new_york"]


def test_it_converts_no_file_again_either(corpus, tmp_path):
    (path := tmp_path / "vectors.txt").write_text("w1 1 0\nw2 0 1\n")
    run_here("tuned", corpus, open_model(str(path)), stop_at=0.3)
    clean_workspace()
    command = ["train", corpus, "--name", "tuned", "--resume", "--from"]
    assert wvtui_json(*command, path)["state"] == "finished"
    (other := tmp_path / "other").mkdir()
    assert "another --from" in wvtui(*command, shutil.copy(path, other), code=1).stderr


def test_token_lists_go_through_the_tokeniser_of_the_base(table):
    trained(table, "skipgram", "base")
    tuned = api.train([["New", "York", "Harbour!"]] * 30, base="base", threads=1, device="cpu")
    assert tuned.info()["settings"]["tokenizer"] == "words"
    assert set(tuned) - set(api.load("base")) == {"harbour"}
