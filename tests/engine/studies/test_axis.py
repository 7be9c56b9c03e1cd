"""Axes from lists and from antonym pairs."""

from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import wvtui as package
from tests.sets import store_set
from tests.support import store_model, wvtui, wvtui_json
from wvtui.render.command import shell_command

PAIRS = [(f"m{n}", f"f{n}") for n in range(5)]
WORDS = [f"w{n}" for n in range(12)]


def vectors(seed=0):
    chance = np.random.default_rng(seed)
    found = {word: chance.normal(size=6) for word in WORDS}
    for male, female in PAIRS:
        shared, offset = chance.normal(size=6), np.eye(6)[0] * 2 + chance.normal(size=6) / 3
        found |= {male: shared - offset, female: shared + offset}
    return found


def unit(vector):
    return vector / np.linalg.norm(vector)


UNITS = {word: unit(vector) for word, vector in vectors().items()}
DIFFERENCES = np.array([unit(UNITS[b] - UNITS[a]) for a, b in PAIRS])
LEANS = {word: UNITS[word] @ unit(DIFFERENCES.mean(axis=0)) for word in WORDS}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    store_model(vectors(), counts=[50] * 6 + [2] * 6 + [50] * 10)
    Path("pairs.csv").write_text("".join(f"{a},{b}\n" for a, b in PAIRS))
    Path("rated.csv").write_text("word,x\n" + "".join(f"w{n},{n % 5}\n" for n in range(12)))


def leans(found, key="lean"):
    return {row["word"]: row[key] for row in found["words"]}


def test_a_lean_is_the_cosine_with_the_mean_unit_difference_and_has_a_jackknife_interval():
    found = wvtui_json("axis", "tiny", "--pairs", "pairs.csv", "--words", ",".join(WORDS))
    assert leans(found) == pytest.approx(LEANS, abs=1e-6)
    each = [UNITS["w0"] @ unit(np.delete(DIFFERENCES, n, 0).mean(axis=0)) for n in range(5)]
    margin = stats.t.ppf(0.975, 4) * np.sqrt(4 / 5 * np.sum((each - np.mean(each)) ** 2))
    row = found["words"][0]
    assert (row["lean"] - row["low"], row["high"] - row["lean"]) == pytest.approx(
        [margin] * 2, 1e-4
    )
    cosines = (DIFFERENCES @ DIFFERENCES.T)[np.triu_indices(5, 1)]
    assert found["agreement"] == pytest.approx(cosines.mean(), abs=1e-6)


def test_a_pair_with_an_unknown_word_goes_as_a_whole():
    Path("more.csv").write_text(Path("pairs.csv").read_text() + "w1,xyzzy\nw2,w2\n")
    found = wvtui_json("axis", "tiny", "--pairs", "more.csv", "--words", "w0,plugh")
    assert leans(found) == pytest.approx({"w0": LEANS["w0"]}, abs=1e-6)
    assert (found["missing"], found["pairs_used"]) == (["plugh", "xyzzy"], 5)


def test_a_reversed_pair_stands_out():
    Path("more.csv").write_text(Path("pairs.csv").read_text().replace("m3,f3", "f3,m3"))
    found = wvtui_json("axis", "tiny", "--pairs", "more.csv", "--words", "w0")
    assert [row["pair"] for row in found["pairs"] if row["agreement"] < 0] == ["f3/m3"]
    assert found["notes"] == ["These pairs point against the others, and may be reversed: f3/m3."]


def test_one_pair_has_neither_an_interval_nor_an_agreement():
    Path("one.csv").write_text("m0,f0\n")
    found = wvtui_json("axis", "tiny", "--pairs", "one.csv", "--words", "w0")
    assert found["words"] == [{"word": "w0", "lean": pytest.approx(UNITS["w0"] @ DIFFERENCES[0])}]
    assert "agreement" not in found


@pytest.mark.parametrize("pole", ["m0,m1,xyzzy", "men.txt", "m0 + m1 + xyzzy"])
def test_a_pole_may_be_a_list_a_file_or_a_sum_and_loses_only_its_unknown_words(pole):
    Path("men.txt").write_text("m0\nm1\nxyzzy\n")
    found = wvtui_json("axis", "tiny", pole, "f0", "w0")
    expected = UNITS["w0"] @ (UNITS["f0"] - unit(UNITS["m0"] + UNITS["m1"]))
    assert (leans(found)["w0"], found["missing"]) == (pytest.approx(expected, abs=1e-6), ["xyzzy"])


@pytest.mark.parametrize(
    ("options", "among"),
    [((), WORDS), (("--min-count", 10), WORDS[:6]), (("--among", 8), WORDS[:8])],
)
def test_the_ends_leave_out_the_pairs_own_words_and_rare_ones(options, among):
    found = wvtui_json("axis", "tiny", "--pairs", "pairs.csv", "-k", 2, *options)
    ranked = sorted(among, key=LEANS.get)
    ends = [w for w in ranked[:2] if LEANS[w] < 0] + [w for w in ranked[-2:] if LEANS[w] > 0]
    assert list(leans(found)) == ends


def test_the_correlations_with_ratings_are_scipys():
    found = wvtui_json("axis", "tiny", "--pairs", "pairs.csv", "--ratings", "rated.csv:x")
    sides = list(LEANS.values()), [n % 5 for n in range(12)]
    pearson, (own, ranked) = stats.pearsonr(*sides), found["correlations"]
    expected = [pearson.statistic, *pearson.confidence_interval()]
    assert [found["pearson"], own["low"], own["high"]] == pytest.approx(expected, abs=1e-5)
    assert found["spearman"] == pytest.approx(stats.spearmanr(*sides).statistic)
    assert ranked["low"] < ranked["r"] < ranked["high"]


def test_the_figures_name_their_sides_and_their_words():
    model = package.load("tiny")
    report = model.axis(pairs=Path("pairs.csv"), ratings="rated.csv", y_axis="w0,w1")
    assert leans(report.to_dict(), "lean_y")["w5"] == pytest.approx(
        UNITS["w5"] @ (UNITS["w1"] - UNITS["w0"]), abs=1e-6
    )
    report.save("plane.svg")
    assert all(text in Path("plane.svg").read_text() for text in ("m0", "f0", "w1", "w11"))
    (axes,) = report.figure("ratings").axes
    assert axes.get_ylabel() == "x" and axes.get_ylim()[1] < 5


def test_words_beside_pairs_are_a_flag_in_the_command_that_is_shown():
    command = shell_command("axis", ["tiny"], {"pairs": "pairs.csv", "words": ["w0", "-x"]})
    assert command == "wvtui axis tiny --words w0 --words=-x --pairs pairs.csv"
    assert wvtui(*command.split()[1:]).stdout.count("\n") == 1


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("m0", 2, "two poles"),
        ("--pairs pairs.csv w0", 2, "use --words"),
        ("--pairs absent.csv", 1, "no file 'absent.csv'"),
        ("absent.txt f0 w0", 1, "no file 'absent.txt'"),
        ("m0 f0 --y-axis w0", 2, "is no axis"),
        ("m0 f0 w0,w1 --ratings rated.csv", 1, "needs 4 words"),
        ("qq,zz f0 w0", 1, "no vector for: qq, zz"),
    ],
)
def test_a_wrong_call_is_explained(arguments, code, message):
    assert message in wvtui("axis", "tiny", *arguments.split(), code=code).stderr


def test_a_set_gives_lines_over_its_groups_and_keeps_both_ends():
    store_set("y", {"1900": [vectors(0), vectors(0)], "2000": [vectors(1), vectors(2)]})
    report = package.load("y").axis(pairs="pairs.csv", words=["w0"])
    assert leans(report.to_dict()["groups"][0]) == pytest.approx({"w0": LEANS["w0"]}, abs=1e-6)
    assert [one.get_text() for one in report.figure().axes[0].get_xticklabels()] == ["1900", "2000"]
    for group in wvtui_json("axis", "y", "--pairs", "pairs.csv", "-k", 2)["groups"]:
        assert group["words"][0]["lean"] > 0 > group["words"][-1]["lean"]
        assert len(group["words"]) == 4
    rated = wvtui_json("axis", "y", "--pairs", "pairs.csv", "--ratings", "rated.csv")["groups"][0]
    assert rated["correlations"][0]["r"] == pytest.approx(rated["pearson"])
