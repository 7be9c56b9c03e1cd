import subprocess
import sys

PANE = """
import sys
from wvtui.engine.corpus.ngrams.counts import NgramOptions
from wvtui.engine.corpus.ngrams.language_model import held_out_perplexity, open_ngrams, score_text
from wvtui.engine.corpus.preparing import open_corpus
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.training.preview import Previewer
from wvtui.engine.training.settings import Settings

corpus, held_out = sys.argv[1:]
stream = open_corpus([corpus], TextOptions(phrases=True))
model = open_ngrams(stream, NgramOptions(smoothing="mle"))
print(score_text(model, "a1").next[0].word, held_out_perplexity(model, [held_out]).perplexity)
print(Previewer(stream, Settings()).preview("New York").tokens[0].word)
print([name for name in ("numba", "torch", "scipy.stats") if name in sys.modules])
"""


def test_the_corpus_views_answer_without_heavy_imports(tmp_path):
    (tmp_path / "corpus").write_text("".join(f"a{n} new york b{n}\n" for n in range(40)))
    (tmp_path / "held-out").write_text("a1 b1")
    command = [sys.executable, "-c", PANE, tmp_path / "corpus", tmp_path / "held-out"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout.splitlines() == ["new_york inf", "new_york", "[]"], done.stderr
