import gzip

from tests.support import wvtui, wvtui_json


def test_files_and_standard_input_are_counted_together(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress("„Rot,“ rot\nblau".encode()))
    found = wvtui_json("stats", tmp_path / "a.gz", "-", "--top", 1, input="Rot grün\n")
    assert (found["tokens"], found["types"], found["lines"]) == (5, 3, 3)
    assert [(top["word"], top["count"]) for top in found["top"]] == [("rot", 3)]


def test_phrases_are_listed_with_their_scores():
    text = "".join(f"a{number} New York b{number}\n" for number in range(40))
    lines = wvtui("stats", "-", "--phrases", input=text).stdout.splitlines()
    assert {"tokens\t120", "phrases\t1", "new_york\t40\t1"} <= set(lines)


def test_bad_input_gets_one_message(tmp_path):
    assert "no file or folder" in wvtui("stats", tmp_path / "gone.txt", code=1).stderr
    assert "--unit" in wvtui("stats", "-", "--unit", "page", input="a", code=2).stderr
