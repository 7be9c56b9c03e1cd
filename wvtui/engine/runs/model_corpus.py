"""The text in which to look a model's words up: its own, or one that the user names."""

from collections.abc import Sequence
from pathlib import Path

from wvtui.engine.corpus.files import as_files, content_digest, files_in
from wvtui.engine.corpus.options import TextOptions
from wvtui.engine.corpus.stream import Stream, checked_stream, model_options, model_stream
from wvtui.engine.runs.opening import open_corpus
from wvtui.engine.vectors.model import Model
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.home import workspaces
from wvtui.engine.workspace.permissions import is_readable
from wvtui.engine.workspace.progress import Progress, silent
from wvtui.engine.workspace.records import Record


class NoCorpus(WvtuiError):
    """The model's own text cannot be had. `cause` lacks the way out, for the app to add its own."""

    def __init__(self, cause: str) -> None:
        self.cause = cause
        super().__init__(f"{cause} Name a text to look in with --corpus FILE.")


def own_corpus(model: Model, progress: Progress = silent) -> Stream:
    """The cached stream that the model learnt from, whatever has become of the files."""
    corpus = model.about.get("corpus") or {}
    if "stream" not in corpus:
        raise NoCorpus(f"{model.name} was not trained here, and came without its corpus.")
    if stream := model_stream(model.about):
        return checked_stream(stream.folder)
    paths = [Path(path) for path in corpus.get("paths", [])]
    is_shared = model.folder and model.folder.parents[3] in workspaces()[1:]
    if is_shared and not all(map(is_readable, paths)):
        raise NoCorpus(
            f"The text of {model.name} is not shared. "
            f"Its owner can run `wvtui share {model.name} --text`."
        )
    lost = f"The cached corpus of {model.name} is gone"
    if not paths or not all(path.exists() for path in paths):
        absent = next((path for path in paths if not path.exists()), "its text")
        raise NoCorpus(f"{lost}, and so is {absent}.")
    if content_digest(files_in(paths), progress) != corpus["content"]:
        others = " or a file after it" * (len(paths) > 1)
        raise NoCorpus(f"{lost}, and {paths[0]}{others} has changed since the training.")
    return open_corpus(paths, model_options(model.about), progress)


def named_corpus(
    model: Model, corpus: Sequence[str], values: Record, progress: Progress = silent
) -> Stream:
    """Another text, through the model's tokeniser unless `values` say otherwise."""
    options = model_options(model.about).tokenising
    with as_files(corpus) as paths:
        return open_corpus(paths, TextOptions.among(options.values() | values), progress)
