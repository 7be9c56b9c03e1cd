"""Sets of groups and replicates, through the real commands."""

import os
import shutil
import signal
import subprocess
from unittest.mock import patch

import numpy as np
import pytest

import wvtui as package
from tests.engine.corpus.streams import units
from tests.engine.runs.running import command
from tests.engine.training.problems import zipf_text
from tests.support import wait_until, wvtui, wvtui_json
from wvtui.engine.library.opening import open_model
from wvtui.engine.runs import runner
from wvtui.engine.runs.recording import Recorder
from wvtui.engine.runs.run import Request, all_runs, members_of
from wvtui.engine.runs.set_creating import create_set
from wvtui.engine.runs.sets import seed_groups
from wvtui.engine.studies.concordance import own_corpus
from wvtui.engine.training.design import Design
from wvtui.engine.training.settings import Settings

SMALL = ("--name", "s", "--text-field", "text", "--dim", 8, "--threads", 1, "--device", "cpu")
QUICK = (*SMALL, "--epochs", 2)
ENDLESS = (*SMALL, "--epochs", 1_000_000)


@pytest.fixture
def corpus(tmp_path):
    """300 documents, of which a tenth are the Whigs'."""
    tokens = zipf_text(12_000, words=100).split()
    rows = [
        f"{1700 + n},{'Tory' if n % 10 else 'Whig'},doc{n} {' '.join(tokens[n::300])}"
        for n in range(300)
    ]
    (path := tmp_path / "corpus.csv").write_text("\n".join(["year,party,text", *rows]))
    yield path
    for run in reversed(all_runs()):
        run.request_file(Request.STOP).touch()


def states():
    return [run.status().state for run in members_of("s")]


def cached(workspace, kind="corpora"):
    return list(workspace.glob(f"cache/{kind}/*"))


def test_groups_of_replicates_share_one_recipe_and_leave_no_samples(corpus, workspace):
    design = ("--by", "party", "--repeats", 2, "--bootstrap")
    report = wvtui_json("train", "-", *SMALL, *design, input=corpus.read_text())
    assert [(run["name"], run["group"], run["state"]) for run in report["runs"]] == [
        (f"s-{party}-seed={seed}", party, "finished")
        for seed in (1, 2)
        for party in ("Tory", "Whig")
    ]
    assert len({str(run["settings"] | {"seed": 0}) for run in report["runs"]}) == 1
    assert len(cached(workspace)) == 3
    assert len({run.status().process for run in members_of("s")}) == 1

    models = [open_model(run["name"]) for run in report["runs"]]
    whig = models[1]
    assert (whig.about.corpus.group, whig.about.corpus.is_bootstrap) == ("party=Whig", True)
    assert whig.counts.tolist() != models[3].counts.tolist()
    assert [line[0] for line in units(own_corpus(whig))] == [f"doc{n}" for n in range(0, 300, 10)]
    assert list(seed_groups(models).values()) == [models[::2], models[1::2]]
    warnings = wvtui("status", "s").stderr
    assert "`wvtui regress`" in warnings
    assert "Tory has 9 times the tokens of Whig" in warnings


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--by", "colour"), "There is no field 'colour'. The fields are: year, party."),
        (("--by", "party=Whig"), "--by takes a field's name, such as party."),
        (("--by", "year"), "as with `--bins every:50`"),
        (("--by", "year", "--bins", "1500,1600,1800"), "No document has year in '1500-1599'"),
        (("--by", "year", "--bins", "2100"), "All documents are in one group"),
        (("--by", "party", "--bins", "1800"), "Cannot place 'Tory' of party"),
        (("--by", "party", "--min-count", 700), "With party=Whig: No word reaches --min-count"),
        (("--by", "party", "--repeats", 101), "Lower --repeats to 100"),
        (("--bins", "1800"), "Name that field with --by"),
        (("--bootstrap",), "--bootstrap needs replicates"),
        (("--repeats", 201), "A set takes up to 200 runs"),
        (("--by", "year", "--bins", "1701", "--repeats", 2, "--bootstrap"), "1700 holds a single"),
        (("--algorithm", "doc2vec", "--repeats", 2, "--bootstrap"), "doc2vec would give"),
    ],
)
def test_a_set_that_cannot_work_is_refused_and_leaves_nothing(corpus, workspace, options, message):
    is_usage = any(part in message for part in ("takes", "Name that", "needs", "doc2vec"))
    assert message in wvtui("train", corpus, *QUICK, *options, code=2 if is_usage else 1).stderr
    assert not all_runs()
    assert len(cached(workspace)) <= 1


def stopped_halfway(name, corpus):
    settings = Settings(text_field="text", dim=8, epochs=40, threads=1, device="cpu")
    run = create_set(name, [corpus], settings, Design("year", "every:100", 2, True))[-1]
    record = Recorder.record

    def record_and_stop(recorder, loss_sum):
        record(recorder, loss_sum)
        if recorder._fitting.progress >= 0.5:
            run.request_file(Request.STOP).touch()

    with patch.object(Recorder, "record", record_and_stop):
        assert runner.execute(run) == "stopped"
    return run


def test_a_resume_draws_the_same_sample_after_the_cache_is_lost(corpus, workspace):
    kept, lost = stopped_halfway("kept", corpus), stopped_halfway("lost", corpus)
    runner.execute(kept)
    shutil.rmtree(workspace / "cache")
    wvtui("rename", lost.name, "alone")
    wvtui("resume", "alone", "--foreground")
    assert np.array_equal(open_model(kept.name).vectors, open_model("alone").vectors)

    shutil.rmtree(workspace / "cache")
    text = own_corpus(open_model("alone"))
    assert [line[0] for line in units(text)] == [f"doc{n}" for n in range(200, 300)]


def test_a_waiting_run_refuses_a_text_that_has_changed(corpus, workspace):
    runs = create_set("s", [corpus], Settings(text_field="text"), Design("party"))
    shutil.rmtree(workspace / "cache")
    corpus.write_text(corpus.read_text().replace("doc1", "other"))
    assert runner.execute(runs[0]) == "failed"
    assert "The corpus of s has changed" in runs[0].status().error


def test_the_same_command_continues_a_set_and_another_is_refused(corpus):
    train = ("train", corpus, *QUICK, "--resume", "--by", "year", "--bins")
    wvtui(*train, "1800", "--repeats", 2)
    fingerprint = open_model("s-1700-1799-seed=1").fingerprint
    assert "another --bins" in wvtui(*train, "1900", "--repeats", 2, code=1).stderr
    other = wvtui(*train, "1800", "--repeats", 2, "--window", 2, code=1).stderr
    assert "s was started with another --window" in other
    assert len(wvtui_json(*train, "1800", "--repeats", 3)["runs"]) == 6
    assert open_model("s-1700-1799-seed=1").fingerprint == fingerprint
    assert {run.recipe().sweep.design.repeats for run in members_of("s")} == {3}
    assert "rankings" not in wvtui_json("resume", "s")


def test_a_sweep_redraws_the_same_documents_for_each_setting(corpus, workspace):
    options = ("--algorithm", "glove", "--vary", "window=2,3", "--repeats", 2, "--bootstrap")
    assert "rankings" in wvtui_json("sweep", corpus, *QUICK, *options)
    counts = [open_model(run.name).counts.tolist() for run in members_of("s")]
    assert counts[0] == counts[1] != counts[2] == counts[3]
    assert (len(cached(workspace)), cached(workspace, "pairs")) == (1, [])


def test_each_group_fine_tunes_the_base_with_its_phrases(corpus, workspace):
    corpus.write_text(corpus.read_text().replace(",doc", ",new york doc"))
    wvtui("train", corpus, *QUICK, "--phrases", "--name", "base")
    design = ("--by", "party", "--repeats", 2, "--bootstrap")
    wvtui("train", corpus, *QUICK, "--from", "base", *design)
    base, whig = open_model("base"), open_model("s-Whig-seed=2")
    assert whig.about.base.fingerprint == base.fingerprint
    assert whig.counts[whig.words.row("new_york")] == 300 + 30
    assert len(cached(workspace)) == 5


def test_a_set_is_paused_resumed_and_stopped_by_its_name_and_outlives_a_crash(corpus):
    wvtui("train", corpus, *ENDLESS, "--repeats", 3, "--detach")
    assert wvtui_json("pause", "s")["state"] == "paused"
    wvtui("resume", "s", "--detach")
    wait_until(lambda: states() == ["training", "queued", "queued"])
    os.kill(members_of("s")[0].status().process.pid, signal.SIGKILL)
    wait_until(lambda: states() == ["interrupted", "training", "queued"])
    wvtui("stop", "s")
    assert states() == ["interrupted", "stopped", "stopped"]
    assert wvtui("watch", "s").stdout.split()[::2] == ["s", "interrupted"]
    assert "s is not running" in wvtui("pause", "s", code=1).stderr


@pytest.mark.parametrize(
    ("number", "waiting"), [(signal.SIGTERM, "stopped"), (signal.SIGKILL, "interrupted")]
)
def test_in_a_batch_job_no_run_outlives_the_command(corpus, number, waiting):
    line = command("train", corpus, *ENDLESS, "--by", "party")
    with subprocess.Popen(line, env=os.environ | {"SLURM_JOB_ID": "1"}) as job:
        try:
            wait_until(lambda: states() == ["training", "queued"])
            wait_until(lambda: members_of("s")[0].status().progress > 0)
        finally:
            job.send_signal(number)
    assert job.returncode
    wait_until(lambda: states() == ["stopped", waiting])
    assert open_model("s-Tory").about.progress > 0


def test_replicates_share_one_process_also_with_torch_and_it_ends_with_them(corpus):
    wvtui("train", corpus, *QUICK, "--objective", "softmax", "--repeats", 2)
    (process,) = {run.status().process for run in members_of("s")}
    wait_until(lambda: not process.is_running)


def test_following_many_runs_gives_few_lines(corpus):
    result = wvtui("train", corpus, *QUICK, "--repeats", 30, "--foreground")
    assert states() == ["finished"] * 30
    assert len(result.stderr.splitlines()) <= 15
    assert "30, with other seeds" in result.stdout


def test_python_trains_a_set_and_warns_of_small_groups(corpus):
    settings = {"text_field": "text", "dim": 8, "epochs": 1, "threads": 1}
    with pytest.warns(UserWarning, match="unreliable"):
        trained = package.train(corpus, name="s", by="year", bins=[1800, 1900], **settings)
    assert (trained.name, trained.by, len(trained.groups)) == ("s", "year", 3)
    groups = [run.recipe().sweep.group for run in members_of("s")]
    assert groups == ["1700-1799", "1800-1899", "1900-1999"]


def test_groups_keep_their_order_when_a_run_is_removed_and_trained_again(corpus):
    call = ("train", corpus, *QUICK, "--by", "year", "--bins", 1850, "--repeats", 2)
    wvtui(*call)
    wvtui("remove", "s-1700-1849-seed=1")
    assert list(package.load("s").groups) == ["1700-1849", "1850-1999"]
    wvtui(*call, "--resume")
    assert list((models := package.load("s")).groups) == ["1700-1849", "1850-1999"]
    assert len(models) == 4


def test_runs_that_have_only_numbers_for_names_are_listed_with_their_groups(corpus):
    corpus.write_text(corpus.read_text().replace("Tory", "a/b").replace("Whig", "a b"))
    wvtui("train", corpus, *QUICK, "--by", "party")
    for call in ("status", "info"):
        rows = [line.split("\t") for line in wvtui(call, "s").stdout.splitlines()[-2:]]
        assert [(row[0], row[-1]) for row in rows] == [("s-1", "a b"), ("s-2", "a/b")]


def test_like_takes_the_settings_of_a_set_unless_they_differ(corpus):
    wvtui("train", corpus, *QUICK, "--by", "party", "--window", 3)
    like = ("train", corpus, "--text-field", "text", "--threads", 1, "--device", "cpu", "--like")
    assert wvtui_json(*like, "s", "--name", "t")["settings"]["window"] == 3
    alike = package.train(corpus, text_field="text", like=package.load("s"), device="cpu")
    assert alike.dim == 8
    wvtui("sweep", corpus, *QUICK, "--name", "grid", "--vary", "window=2,3")
    assert "such as grid-window=2" in wvtui(*like, "grid", "--name", "u", code=1).stderr


def test_saved_curves_never_replace_the_corpus(corpus):
    wvtui("train", corpus, *QUICK, "--by", "party")
    before = corpus.read_bytes()
    for name in ("s", "s-Whig"):
        assert "is an input" in wvtui("status", name, "--out", corpus, code=2).stderr
    assert corpus.read_bytes() == before


def test_the_methods_of_one_group_claim_no_division_into_one(corpus):
    wvtui("train", corpus, *QUICK, "--by", "party", "--repeats", 2)
    paragraph = wvtui_json("info", "s:Whig", "--methods")["methods"]
    assert "Only the documents whose “party” is Whig were used." in paragraph
