"""The manual's commands parse, those that can run here do, and its links lead somewhere."""

import json
import lzma
import os
import re
import shlex
import shutil
import subprocess
import sys
from itertools import islice
from pathlib import Path

import numpy as np
import pexpect
import pytest
import typer
from gensim.models import Word2Vec

from tests.engine.io.saving import zipped
from tests.support import ROOT, real_data, store_model, wait_until, wvtui, wvtui_json, wvtui_process
from wvtui import load
from wvtui.cli.main import COMMANDS, build_app
from wvtui.engine.library.listing import entries

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NEEDS_MORE = re.compile(r"download|bert\b|/elmo/|cuda|SLURM|/srv/|&$")
"""The network, a published model, a GPU or a cluster."""


def examples(page):
    blocks = re.findall(r"```(?:sh|bash|console)\n(.*?)```", page.read_text(), re.DOTALL)
    lines = "\n".join(blocks).replace("\\\n", " ").splitlines()
    calls = [line for line in lines if re.match(r"(\$ |exec |\w+=\S+ )?wvtui ", line)]
    return [line.removeprefix("$ ") for line in calls]


def run_examples(name):
    found = [line for line in examples(ROOT / name) if not NEEDS_MORE.search(line)]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    program = f'set -o pipefail; wvtui() {{ {shlex.quote(sys.executable)} -m wvtui "$@"; }}'
    for line in (re.sub(r"--repeats \d+", "--repeats 2", line) for line in found):  # for speed
        done = subprocess.run(
            ["bash", "-c", f"{program}; {line}"], env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{line}\n{done.stderr}"
        wait_until(lambda: not any(entry.state.is_alive for entry in entries()), seconds=600)
    assert found


def test_every_example_is_a_valid_call():
    program = typer.main.get_command(build_app())
    for line in (line for page in PAGES for line in examples(page)):
        words = shlex.split(re.sub(r"\$\w+", "5", re.split(r" [|&]", line)[0]), comments=True)
        name, *arguments = words[words.index("wvtui") + 1 :]
        assert program.commands[name].make_context(name, arguments).params, line


def test_every_command_is_listed():
    listed = re.findall(r"`(\w+)", (ROOT / "docs" / "commands.md").read_text())
    assert set(COMMANDS) <= set(listed)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def table_cells(text, heading):
    """The first piece of code in each cell of the columns with this heading."""
    found = []
    for table in re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE):
        header, _, *rows = (line[1:-1].split("|") for line in table.splitlines())
        if f" {heading} " in header:
            cells = (row[header.index(f" {heading} ")] for row in rows)
            found += [code[1] for cell in cells if (code := re.match(r" `(.*?)`", cell))]
    return found


@pytest.fixture
def coming_from(tmp_path, monkeypatch):
    """The page for users of gensim and conText, in a folder with stand-ins for its files."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WVTUI_THREADS", "1")
    with lzma.open(ROOT / "sample_corpora" / "sample-en.txt.xz", "rt") as sample:
        lines = [" ".join(re.findall(r"\w+", line.lower())) for line in islice(sample, 300)]
    Path("corpus.txt").write_text("\n".join([*lines[:40], "the old cat " * 9]))
    rows = (
        f"{n % 12},{'DR'[n % 2]},{'FFMM'[n % 4]},{line} immigration reform\n"
        for n, line in enumerate(lines)
    )
    Path("speeches.csv").write_text("speaker,party,gender,text\n" + "".join(rows))
    benchmarks = ROOT / "wvtui" / "data" / "benchmarks"
    shutil.copy(benchmarks / "ws353.txt", "pairs.tsv")
    questions = (benchmarks / "google-analogies.txt").read_text().splitlines()
    kept = [line for n, line in enumerate(questions) if line.startswith(":") or n % 200 == 0]
    Path("questions.txt").write_text("\n".join(line for line in kept if line[0] != "#"))
    return (ROOT / "docs" / "coming-from.md").read_text()


def test_the_calls_for_users_of_gensim_and_context_run(coming_from):
    old = Word2Vec([["cat", "dog"]], min_count=1, vector_size=4, workers=1)
    old.save("old.model")
    old.wv.save_word2vec_format("old.bin", binary=True)
    wvtui("export", "wiki-mini", "glove.txt", "--format", "glove", "--limit", 3000)

    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", coming_from, re.DOTALL)), names)
    commands = table_cells(coming_from, "Command") + examples(ROOT / "docs" / "coming-from.md")
    for command in commands:
        wvtui(*shlex.split(command)[1:])
    for call in table_cells(coming_from, "Python"):
        exec(call, names)
    assert [row["field"] for row in names["fit"]["coefficients"]] == ["party", "gender"]


def test_the_queries_that_are_said_to_equal_gensims_do(coming_from):
    section = coming_from.split("### Query the vectors")[1].split("The results differ")[0]
    model = load("wiki-mini")
    names = {"model": model, "wv": model.to_gensim()}
    calls = list(zip(table_cells(section, "gensim"), table_cells(section, "Python"), strict=True))
    assert calls
    for theirs, ours in calls:
        expected, found = eval(theirs, names), eval(ours, names)
        if isinstance(expected, list):  # of words, or of words with their cosines
            expected, found = (np.array(one, object).ravel().tolist() for one in (expected, found))
            assert found == pytest.approx(expected, abs=1e-5), ours
        else:
            np.testing.assert_allclose(found, expected, atol=1e-5, err_msg=ours)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["README.md", *(f"docs/{n}.md" for n in ("commands", "corpora", "search", "training"))]
)
def test_the_examples_on_bundled_data_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(name)


@pytest.mark.slow
def test_the_examples_on_vector_files_run_with_small_stand_ins(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wvtui("export", "wiki-mini", "glove.txt", "--format", "glove")
    Path("glove.6B.zip").write_bytes(zipped({"glove.6B.50d.txt": Path("glove.txt").read_bytes()}))
    for file, format in (
        ("GoogleNews-vectors-negative300.bin.gz", "word2vec-binary"),
        ("cc.de.300.bin.gz", "fasttext"),
    ):
        wvtui("export", "wiki-mini", file, "--format", format, "--limit", 3000)
    run_examples("docs/formats.md")


@pytest.mark.slow
@pytest.mark.usefixtures("tiny_wordnet")
def test_the_guide_runs_on_its_data_with_less_of_wikipedia(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for relative in (
        "corpora/de-bundestag.txt.gz",
        "corpora/de-wikipedia.txt.gz",
        "corpora/sotu.csv.gz",
        "sst2",
        "benchmarks/WEAT.json",
        "studies/kozlowski/gender_pairs.csv",
        "studies/kozlowski/affluence_pairs.csv",
        "studies/kozlowski/survey_means_weighted.csv",
    ):
        Path(Path(relative).name).symlink_to(real_data(relative))
    Path("glove.6B.50d.txt").symlink_to(real_data("vectors/glove.6B.50d.txt.xz"))
    with lzma.open(real_data("corpora/wiki17.txt.xz"), "rt") as wiki:
        lines = [*islice(wiki, 1500), *(line for line in wiki if " coffee " in line)]
    Path("wiki17.txt").write_text("".join(lines))
    run_examples("docs/guide.md")


@pytest.fixture
def extended(tmp_path, monkeypatch):
    """New processes find a copy of the package, with the architecture page's examples added."""
    package = shutil.copytree(ROOT / "wvtui", tmp_path / "wvtui")
    page = (ROOT / "docs" / "architecture.md").read_text()
    for file, table, code in re.findall(
        r"```python\n# (\S+py)(?:, first in (\w+))?\n(.*?)```", page, re.DOTALL
    ):
        if table:
            code = (package / file).read_text().replace(f"{table} = {{\n", f"{table} = {{\n{code}")
        (package / file).write_text(code)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))


def test_a_study_added_as_described_is_in_the_command_line_the_api_and_the_app(extended):
    store_model({"long": [3, 4], "short": [0.5, 0]}, "m")

    report = wvtui_json("norms", "m", "long", "short", "--out", "norms.csv", run=wvtui_process)
    assert report["words"] == [{"word": "long", "norm": 5}, {"word": "short", "norm": 0.5}]
    assert Path("norms.csv").read_text("utf-8-sig").split()[1] == '"long",5.0'

    call = "wvtui.load('m').norms(['long', 'short']).to_dict()"
    program = f"import json, wvtui; print(json.dumps({call}))"
    assert json.loads(subprocess.check_output([sys.executable, "-c", program])) == report

    with pexpect.spawn(sys.executable, ["-m", "wvtui", "open", "m"], timeout=60) as app:
        for shown, keys in [("Type a word", "8"), ("How long is a vector?", "\r")]:
            app.expect_exact(shown)
            app.send(keys)
        app.expect_exact("The words to measure.")
        app.send("long\r")
        app.expect_exact("5.000")


@pytest.mark.slow
def test_an_algorithm_a_format_and_a_pane_are_added_as_described(extended):
    Path("text.txt").write_text("a b c " * 9)
    Path("vectors.json").write_text('{"a": [1, 2], "b": [3, 4]}')

    wvtui_process("train", "text.txt", "--name", "m", "--algorithm", "chance", "--foreground")
    assert wvtui_json("vector", "vectors.json", "b", run=wvtui_process)["vector"] == [3, 4]
    with pexpect.spawn(sys.executable, ["-m", "wvtui", "open", "m"], timeout=60) as app:
        app.expect_exact("Type a word")
        app.send("1")
        app.expect_exact("3 words")
