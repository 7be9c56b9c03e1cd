"""`regress` and `induce`, on a table in which the parties speak of different things."""

import csv
from pathlib import Path

import numpy as np
import pytest

import wvtui as package
from tests.support import real_data, store_model, wvtui, wvtui_json
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.studies import usage
from wvtui.engine.studies.covariates import covariate

TOPICS = {name: [f"{name}{n}" for n in range(12)] for name in ("money", "river", "war")}
CALL = ("regress", "m", "talks.csv", "bank", "--text-field", "text")


def speeches():
    chance, rows = np.random.default_rng(0), []
    for n in range(60):
        party, topic = ("Left", "river") if n % 2 else ("Right", "money")
        own, shared = (" ".join(chance.choice(TOPICS[name], 8)) for name in (topic, "war"))
        text = f"{own} bank {' '.join(chance.choice(TOPICS[topic], 8))} {shared} big gun {shared}"
        rows.append(
            {"id": f"d{n}", "party": party, "year": 1900 + n // 2 * 3, "speaker": f"s{n % 10}"}
            | {"side": n % 2, "text": text}
        )
    return rows


def save(rows, name="talks.csv"):
    with Path(name).open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


@pytest.fixture(autouse=True)
def talks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    chance = np.random.default_rng(0)
    vectors = {
        word: np.eye(4)[axis] + chance.normal(0, 0.1, 4)
        for axis, words in enumerate(TOPICS.values())
        for word in words
    }
    store_model(vectors | {"bank": [1, 1, 0, 0]}, "m")
    save(speeches())


def coefficients(*more):
    return wvtui_json(*CALL, *more)["coefficients"]


@pytest.mark.parametrize("tokenizer", ["words", "whitespace"])
def test_the_published_values_of_context_come_out(tokenizer):
    folder = real_data("studies/context")
    found = wvtui_json(
        *("regress", folder / "glove.txt.gz", folder / "speeches.csv.gz", "immigration"),
        *("--on", "party", "--on", "gender", "--transform", folder / "transform.npy"),
        *("--text-field", "text", "--tokenizer", tokenizer),
    )
    rows = found["coefficients"]
    assert found["occurrences"] == 924
    assert [(row["field"], row["value"]) for row in rows] == [("party", "R"), ("gender", "M")]
    assert [row["norm"] for row in rows] == pytest.approx([10.139940, 6.908761], abs=1e-6)
    assert [row["debiased"] for row in rows] == pytest.approx([8.668252, 5.154713], abs=1e-6)


def test_a_difference_is_found_and_shown_with_each_groups_words_and_lines():
    found = wvtui_json(*CALL, "--on", "Party, year", "--id-field", "id", "--out", "figure.svg")
    party, year = found["coefficients"]
    assert (party["value"], party["reference"], party["p_value"]) == ("Right", "Left", 0.001)
    assert 0 < party["low"] < party["estimate"] < party["high"]
    assert year["value"] == "per 10" and year["high"] < party["low"] / 100
    left, right, early, late = found["groups"]
    assert {*left["nearest"], *left["distinctive"]} <= set(TOPICS["river"])
    assert {*right["nearest"], *right["distinctive"]} <= set(TOPICS["money"])
    assert (early["value"], late["value"]) == ("≤ 1930", "≥ 1957")
    line, by_id = found["lines"][0], {row["id"]: row for row in speeches()}
    assert by_id[line["document"]]["party"] == line["value"] == "Left"
    assert line["before"] + line["word"] + line["after"] in by_id[line["document"]]["text"]
    assert "Difference in the use" in Path("figure.svg").read_text()


def test_the_verdict_says_whether_the_use_differs():
    assert "'bank' differs between Left and Right" in wvtui(*CALL, "--on", "party").stderr
    done = wvtui(*CALL[:3], "big gun", *CALL[4:], "--on", "party", "--window", 3)
    assert "No clear difference in the use of 'big gun'" in done.stderr
    assert done.stdout.startswith("party\tRight\tLeft\t") and done.stdout.count("\n") == 1


def test_a_table_as_people_fill_it_in_gives_the_same_result():
    clean, rows = coefficients("--on", "party", "--on", "year"), speeches()
    for row in rows[10::3]:
        row |= {"party": f" {row['party'].upper()} ", "year": f"{row['year']}.0"}
    extra = [{"party": "NA"}, {"party": ""}, {"year": "None"}, {"party": "Whig"}]
    save([*rows, *(rows[0] | one for one in extra)])
    np.save("a.npy", np.eye(4))
    given = ("--on", "party", "--on", "year", "--transform", "a.npy")
    found = wvtui_json(*CALL, *given)
    save(speeches())
    assert found["coefficients"] == coefficients(*given) != clean
    assert found["notes"] == [
        "Left out 2 occurrence(s) whose document has no party.",
        "Left out 1 occurrence(s) whose document has no year.",
        "Left out, as a value needs 10 occurrences and 4 documents: Whig (1 in 1).",
    ]


def test_the_reference_can_be_chosen_and_a_number_taken_for_a_name():
    (usual,), (chosen,) = (
        coefficients("--on", "party", *m) for m in ([], ["--reference", "right"])
    )
    assert (chosen["value"], chosen["reference"]) == ("Left", "Right")
    assert chosen["estimate"] == pytest.approx(usual["estimate"])
    save([row | {"year": [9, 10, 11][n % 3]} for n, row in enumerate(speeches())])
    assert [row["value"] for row in coefficients("--on", "year")] == ["per 1"]
    for more, values in [
        ("--categorical=year", ["10", "11"]),
        ("--reference=year=10.0", ["9", "11"]),
    ]:
        assert [row["value"] for row in coefficients("--on", "year", more)] == values


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,5", "1,250", "−2", "n/a"], [1.5, 1.25, -2, np.nan]),
        (["1900-01-01", "1950-01", "2000-07-02T10:00"], [1900, 1950, 2000.5]),
    ],
)
def test_decimal_commas_and_dates_are_numbers(cells, numbers):
    assert covariate("f", cells, is_categorical=False).values == pytest.approx(numbers, nan_ok=True)


@pytest.mark.parametrize("odd", ["unknown", "1,234"])
def test_a_stray_word_among_numbers_is_named(odd):
    with pytest.raises(WvtuiError, match=f"also '{odd}'"):
        covariate("f", [*map(str, range(9)), odd], is_categorical=False)


def test_clusters_of_documents_count_as_single_observations():
    found = wvtui_json(*CALL, "--on", "party", "--cluster", "speaker")
    (row,), (by_document,) = found["coefficients"], coefficients("--on", "party")
    assert (found["documents"], found["clusters"], found["notes"]) == (60, 10, [])
    assert "--cluster speaker allows" in wvtui(*CALL, "--on", "party").stderr
    assert row["norm"] == pytest.approx(by_document["norm"])
    assert row["p_value"] == pytest.approx(2 / 252, abs=0.006)  # of the ways to split 10 in halves


def test_where_chooses_occurrences_and_the_matrix_has_the_whole_text():
    whole, part = (wvtui_json(*CALL, "--on", "party", *m) for m in ([], ["--where", "year<1945"]))
    assert (part["occurrences"], part["fit"]) == (30, whole["fit"])


def test_a_frequent_word_is_sampled_with_a_note(monkeypatch):
    monkeypatch.setattr(usage, "MOST_OCCURRENCES", 25)
    found = wvtui_json(*CALL, "--on", "party")
    assert found["occurrences"] == 20 and "20 of the 60" in found["notes"][0]


@pytest.mark.parametrize(
    ("word", "more", "message"),
    [
        ("bank", "--on colour", "no field 'colour'. The fields are"),
        ("bamk", "--on party", "does not occur in this corpus. Did you mean: bank"),
        ("bank", "--on party --where year<1906", "has 4 usable occurrence"),
        ("bank", "--on party --where year>3000", "not occur in any document with year>3000"),
        ("bank", "--on party --where party=Left", "They have: Left (30 in 30), Right (0 in 0)"),
        ("bank", "--on party --where party=Whig", "No document has 'Whig'"),
        ("bank", "--on party --reference Whig", "Its values: Left, Right"),
        ("bank", "--on id", "Too little to compare"),
        ("bank", "--on year --on party --on side", "Error: party and side are collinear"),
        ("bank", "--on year --cluster speaker", "year varies within speaker 's0'"),
    ],
)
def test_a_question_without_an_answer_is_refused_before_the_fit(word, more, message, monkeypatch):
    monkeypatch.setattr(usage, "fit_transform", None)
    assert message in wvtui(*CALL[:3], word, *CALL[4:], *more.split(), code=1).stderr


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (np.eye(3), "is for 3 dimensions, and m has 4"),
        (np.ones((4, 5)), "square matrix"),
        (np.full((4, 4), np.nan), "not finite"),
        (np.array([{}]), "not a whole .npy file"),
    ],
)
def test_a_wrong_matrix_is_refused(matrix, message):
    np.save("a.npy", matrix)
    assert message in wvtui(*CALL, "--on", "party", "--transform", "a.npy", code=1).stderr


def test_a_saved_matrix_gives_the_same_result_and_replaces_no_other_file():
    saving = ("--on", "party", "--save-transform", "a.npy")
    assert coefficients(*saving) == coefficients(*saving)
    assert coefficients("--on", "party", "--transform", "a.npy") == coefficients("--on", "party")
    before = Path("a.npy").read_bytes()
    assert "exists" in wvtui(*CALL, *saving, "--window", 2, code=1).stderr
    assert Path("a.npy").read_bytes() == before


def test_a_trained_model_brings_its_corpus_and_its_columns():
    columns = ("--text-field", "text", "--id-field", "id")
    wvtui(
        "train", "talks.csv", *columns, "--name", "own", "--dim", 8, "--epochs", 3, "--foreground"
    )
    save(speeches(), "copy.csv")
    own, *named = (
        wvtui_json("regress", "own", *corpus, "bank", "--on", "party")
        for corpus in ([], ["talks.csv"], ["copy.csv"])
    )
    model = package.load("own")
    assert model.regress("bank", on="party").to_dict() == own
    assert model.regress("copy.csv", word="bank", on="party").to_dict() == own
    assert named == [own, own] and own["lines"][0]["document"].startswith("d")
    assert "Name a corpus" in wvtui("regress", "m", "bank", "--on", "party", code=1).stderr


def test_a_phrase_that_the_model_lacks_gets_a_vector_among_its_topic():
    call = ("induce", "m", "talks.csv", "Big Gun, cannon", "--text-field", "text")
    found = wvtui_json(*call, "--out", "vector.csv", "--part", "vector")
    assert (found["occurrences"], found["own_similarity"]) == (60, None)
    assert found["notes"] == ["Not in this corpus: cannon."]
    assert {row["word"] for row in found["neighbours"]} <= set(TOPICS["war"])
    saved = csv.DictReader(Path("vector.csv").read_text("utf-8-sig").splitlines())
    assert [float(row["value"]) for row in saved] == found["vector"]


def test_a_known_word_is_compared_with_its_own_vector_and_is_no_answer():
    found = wvtui_json("induce", *CALL[1:])
    assert found["own_similarity"] > 0.95
    assert "bank" not in [row["word"] for row in found["neighbours"]]


@pytest.mark.parametrize(
    "cells",
    [
        ["1234567890123456788", "1234567890123456789"],
        ["1.1", "1.10"],
        ["01", "1"],
        ["2020-01-01 10:00", "2020-01-01 11:00"],
    ],
)
def test_names_that_are_equal_as_floats_are_different_values(cells):
    assert covariate("id", cells, is_categorical=True).levels == cells


@pytest.mark.parametrize(
    "cells", [["20191231", "20200101", "20210101"], ["1577750400", "1577836800", "1609459200"]]
)
def test_compact_dates_and_unix_times_count_in_years(cells):
    found = covariate("date", cells, is_categorical=False)
    assert found.is_date and found.values == pytest.approx([2020, 2020, 2021], abs=0.01)


def trained_set(*design):
    small = ("--text-field", "text", "--dim", 4, "--epochs", 2, "--threads", 1, "--device", "cpu")
    wvtui("train", "talks.csv", "--name", "s", *small, *design)


def test_one_matrix_is_never_applied_to_the_spaces_of_several_models():
    trained_set("--repeats", 2)
    np.save("given.npy", np.eye(4))
    for call in (("regress", "s", "bank", "--on", "party"), ("induce", "s", "bank")):
        for files in (("--transform", "given.npy"), ("--save-transform", "new.npy")):
            assert "such as s-seed=1" in wvtui(*call, *files, code=2).stderr
    assert not Path("new.npy").exists()


def test_a_word_is_induced_in_the_groups_that_use_it():
    trained_set("--by", "party")
    left, right = wvtui_json("induce", "s", "river1")["groups"]
    assert left["neighbours"] and "does not occur" in right["error"]


@pytest.mark.parametrize("spelled", ["12/31/{}", "31 Dec {}", "1,{}.50"])
def test_dates_and_numbers_that_were_taken_for_names_are_explained(spelled):
    save([row | {"year": spelled.format(row["year"] - 1000)} for row in speeches()])
    assert "dates as 1900-12-31" in wvtui(*CALL, "--on", "year", code=1).stderr
    assert "dates as" not in wvtui(*CALL, "--on", "id", code=1).stderr


def test_a_final_star_takes_every_word_that_begins_so():
    def induced(word):
        return package.load("m").induce("talks.csv", word, text_field="text").to_dict()

    starred, listed = induced("river1*"), induced("river1,river10,river11")
    assert starred["neighbours"] == listed["neighbours"] != induced("river1")["neighbours"]
    assert any("river1* stands for river1" in note for note in starred["notes"])
    for pattern, cause in [("*1", "only end a single word"), ("zz*", "begins with 'zz'")]:
        with pytest.raises(WvtuiError, match=cause):
            induced(pattern)
