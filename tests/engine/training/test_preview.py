from collections import Counter

import pytest

from tests.engine.corpus.streams import as_text, stream_of, zipf_lines
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.training.algorithms.word2vec import build_problem, examples
from wvtui.engine.training.preview import Previewer
from wvtui.engine.training.schedule import Schedule
from wvtui.engine.training.settings import Settings

SENTENCE = "w0 w1 w0 seldom w2 w7 w0 w3 w9 w1"


@pytest.fixture
def stream(tmp_path):
    (tmp_path / "text.txt").write_text(f"{SENTENCE}\n{as_text(zipf_lines(300, 12, seed=1))}")
    return stream_of(tmp_path / "text.txt")


def test_dropped_words_take_no_place_in_a_window(stream):
    preview = Previewer(stream, Settings(window=1, sample=0)).preview("W0, seldom zebra w1 w2!")
    assert [(token.word, token.status) for token in preview.tokens] == [
        ("w0", "kept"),
        ("seldom", "rare"),
        ("zebra", "unknown"),
        ("w1", "kept"),
        ("w2", "kept"),
    ]
    assert [(window.place, window.centre, window.contexts) for window in preview.windows] == [
        (0, "w0", ["w1"]),
        (3, "w1", ["w0", "w2"]),
        (4, "w2", ["w1"]),
    ]
    assert (preview.pairs, preview.tokens[1].count) == (4, 1)


@pytest.mark.parametrize("epoch", range(3))
def test_it_shows_what_training_draws_for_the_first_line(stream, epoch):
    previewer = Previewer(stream, Settings(sample=0.03, seed=7, negative=3))
    problem = build_problem(stream, previewer.settings)
    schedule = Schedule(len(stream.ids), 3, 0.05, seed=7)
    key = int(schedule.spans(epoch * schedule.per_epoch, schedule.steps).keys[0])
    trained = [
        [stream.words[row] for row in (*example.contexts, *example.targets)]
        for example in examples(problem.ids, problem.sampling, 0, len(SENTENCE.split()), key)
    ]
    windows = previewer.preview(SENTENCE, draw=epoch).windows
    assert trained
    assert [[*shown.contexts, shown.centre, *shown.negatives] for shown in windows] == trained


def test_a_frequent_word_stays_as_often_as_its_chance_says(stream):
    previewer = Previewer(stream, Settings(sample=0.03))
    tokens = [previewer.preview("w0", draw).tokens[0] for draw in range(500)]
    fates = Counter(token.status for token in tokens)
    assert set(fates) == {"kept", "subsampled"}
    assert fates["kept"] / 500 == pytest.approx(tokens[0].keep_probability, abs=0.06)


def test_nothing_to_show_is_empty_or_explained(stream):
    assert Previewer(stream, Settings()).preview(" … ").tokens == []
    tree = Previewer(stream, Settings(objective="hierarchical", sample=0)).preview("w0 w1")
    assert [window.negatives for window in tree.windows] == [[], []]
    with pytest.raises(WvtuiError, match="--min-count"):
        Previewer(stream, Settings(min_count=10**6))
    with pytest.raises(WvtuiError, match="samples nothing"):
        Previewer(stream, Settings(algorithm="glove"))
