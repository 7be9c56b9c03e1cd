"""What holds for every method, from the first step to the stored model."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.concurrency_threads import taking_turns
from tests.engine.training.problems import VARIANTS, corpus_of, fit, zipf_text
from tests.known_answers import known_share
from wvtui.engine.common.errors import UsageError, WvtuiError
from wvtui.engine.corpus.preparing import prepare_stream
from wvtui.engine.training import planning
from wvtui.engine.training.algorithms import softmax
from wvtui.engine.training.algorithms.word2vec import build_problem
from wvtui.engine.training.cpu.hogwild import harmless_lag
from wvtui.engine.training.cpu.word2vec import hot_ranges
from wvtui.engine.training.settings import Settings
from wvtui.engine.vectors.store import open_store

TEXT = zipf_text(30_000, words=400)
SMALL = {"dim": 12, "epochs": 4}

METHODS = VARIANTS | {"ensemble": {"algorithm": "ensemble"}}

each_variant = pytest.mark.parametrize("values", METHODS.values(), ids=METHODS)


def stored_bytes(fitting, folder):
    fitting.save(folder)
    files = {path.name: path.read_bytes() for path in open_store(folder).folder.glob("*.npy")}
    del files["checksums.npy"]  # it also covers the description, whose fingerprint is random
    return files


@each_variant
def test_a_stop_and_a_resume_give_the_same_bytes(tmp_path, values):
    stream, settings = corpus_of(tmp_path, TEXT, **SMALL, **values)
    straight, _ = fit(stream, settings)
    half, _ = fit(stream, settings, until=0.4)
    assert half.progress < 1
    half.save(tmp_path / "half")
    resumed, _ = fit(stream, settings, open_store(tmp_path / "half"))
    assert stored_bytes(resumed, tmp_path / "half") == stored_bytes(straight, tmp_path / "whole")


@each_variant
def test_the_loss_falls_and_does_not_depend_on_the_threads(tmp_path, values):
    stream, settings = corpus_of(tmp_path, TEXT, **SMALL | {"epochs": 16}, **values)
    untaught = fit(stream, replace(settings, lr=1e-6), until=1e-9)[1]
    one, two = fit(stream, settings)[1], fit(stream, replace(settings, threads=2))[1]
    assert one.examples == two.examples
    assert one.loss == pytest.approx(two.loss, rel=0.05)
    assert one.loss / one.examples < 0.97 * untaught.loss / untaught.examples


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "values"),
    [("de", {}), *(("en", values) for values in [*METHODS.values(), {"algorithm": "svd"}])],
    ids=["de", *METHODS, "svd"],
)
def test_default_settings_find_the_samples_known_answers(language, values):
    is_costly = values.get("objective") == "softmax"
    settings = Settings(device="cpu", epochs=5 if is_costly else None, **values)
    fitting, _ = fit(prepare_stream([f"sample-{language}"], settings), settings)
    assert known_share(fitting.model("sample"), language) > 0.7


@pytest.mark.parametrize("variant", ["skipgram", "cbow", "hierarchical", "fasttext"])
def test_many_threads_on_their_own_hot_rows_learn_as_one_does(tmp_path, variant):
    stream, settings = corpus_of(tmp_path, TEXT, dim=12, epochs=128, **VARIANTS[variant])
    one = fit(stream, settings)[1]
    with taking_turns(stream, settings):
        fitting, many = fit(stream, replace(settings, threads=256))
    assert fitting.device == "cpu, 16 threads"
    assert many.loss == pytest.approx(one.loss, rel=0.05)


@pytest.mark.parametrize("variant", ["skipgram", "cbow"])
def test_a_long_run_on_few_threads_copies_more_rows_and_learns_as_well(tmp_path, variant):
    stream, settings = corpus_of(tmp_path, TEXT, dim=12, epochs=512, **VARIANTS[variant])
    problem, lag = build_problem(stream, settings), harmless_lag(settings, len(stream.ids))
    usual, more = (len(hot_ranges(problem, 2, steps)[1].rows) for steps in (0, lag))
    assert more > 4 * usual
    one = fit(stream, settings)[1]
    with taking_turns(stream, settings):
        two = fit(stream, replace(settings, threads=2))[1]
    assert two.loss == pytest.approx(one.loss, rel=0.02)


def test_positional_weights_tell_word_order(tmp_path):
    """Only the order of their neighbours sets the words apart."""
    generator = np.random.default_rng(0)
    text = "".join(
        f"up{a} forth{b} down{c}\ndown{a} back{b} up{c}\n"
        for a, b, c in generator.integers(6, size=(3000, 3))
    )

    def gap(**values):
        model = fit(*corpus_of(tmp_path, text, sample=0, dim=10, epochs=10, **values))[0].model("m")
        forth, alike, back = model.unit_vectors(
            list(map(model.words.row, ["forth0", "forth1", "back1"]))
        )
        return forth @ alike - forth @ back

    assert abs(gap()) < 0.1
    assert gap(positional=True) > 0.4


def test_a_run_that_diverges_says_why(tmp_path):
    with pytest.raises(WvtuiError, match=r"diverged.*lower --lr than 1000"):
        fit(*corpus_of(tmp_path, TEXT, lr=1000))


def test_too_little_text_names_min_count_and_the_highest_count(tmp_path):
    with pytest.raises(WvtuiError, match="--min-count 5: the highest count is 1"):
        fit(*corpus_of(tmp_path, "a b c", min_count=5))


def test_words_without_neighbours_are_no_model(tmp_path):
    with pytest.raises(WvtuiError, match="No word ever had a neighbour"):
        fit(*corpus_of(tmp_path, "".join(f"a rare{n}\n" for n in range(9))))


def test_unk_is_an_ordinary_word(tmp_path):
    stream, settings = corpus_of(tmp_path, "<unk> a b\n" * 9 + "rare a", tokenizer="whitespace")
    model = fit(stream, settings)[0].model("m")
    assert model.counts[model.words.row("<unk>")] == 9


def test_a_model_too_large_is_refused_before_anything_is_allocated(tmp_path, monkeypatch):
    stream, settings = corpus_of(tmp_path, TEXT, dim=500)
    huge = replace(stream, counts=np.broadcast_to(9, 10_000_000))
    monkeypatch.setattr(planning, "permitted_memory", lambda: 4 * 10**9)
    with pytest.raises(WvtuiError, match=r"10,000,000 words × 500 dimensions need 4\d.*4.0 GB"):
        planning.plan(huge, settings)


def test_the_full_softmax_states_its_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(softmax, "MAX_SOFTMAX_WORDS", 100)
    with pytest.raises(WvtuiError, match="up to 100 words"):
        planning.plan(*corpus_of(tmp_path, TEXT, objective="softmax"))


def test_svd_needs_more_words_than_dimensions(tmp_path):
    with pytest.raises(WvtuiError, match="Lower --dim"):
        planning.plan(*corpus_of(tmp_path, "a b c " * 9, algorithm="svd"))


@pytest.mark.parametrize(
    "values",
    [{"dim": 0}, {"dim": 1.5}, {"lr": "nan"}, {"window": "wide"}, {"algorithm": "x"}, {"min_n": 7}],
    ids=str,
)
def test_a_bad_setting_is_named(values):
    with pytest.raises(UsageError, match="--" + next(iter(values)).replace("_", "-")):
        Settings(**values)


def test_a_setting_that_the_method_ignores_is_refused_and_never_stored():
    settings = Settings(algorithm="glove", positional=True)
    with pytest.raises(UsageError, match="glove has no use for --positional"):
        settings.refuse_unused(["dim", "positional"])
    assert not {"positional", "sample", "negative"} & set(settings.resolved(10**6).used_values())


def test_a_small_corpus_gets_more_epochs():
    assert Settings().resolved(10**6).epochs > Settings().resolved(10**8).epochs == 5
    assert Settings(epochs=2).resolved(10**6).epochs == 2
