"""Where a bare matrix has its keys, if the user does not say."""

from pathlib import PurePath

from wvtui.engine.io.compression import SUFFIXES
from wvtui.engine.io.sources import Source

OWN_ENDING = ".vocab.json"
"""What `export` adds to a matrix's whole name, so that two formats of one model do not collide."""

_ENDINGS = ("vocab", "vocab.txt", "vocab.json", "vocab.pkl", "words.txt", "words.npy", "keys.txt")
_GENERAL = ("tokenizer.json", "vocab.json", "vocab.txt", "vocab.npy", "words.txt", "words.npy")


def projector_labels(matrix: Source) -> Source | None:
    """The file that `export --format projector` writes beside the vectors."""
    return matrix.beside(f"{_stem(matrix)}.metadata.tsv")


def companion_of(matrix: Source) -> Source | None:
    stem = _stem(matrix)
    names = [f"{stem}{joint}{ending}" for joint in "._-" for ending in _ENDINGS]
    if stem.endswith("-w"):  # HistWords
        names.insert(0, f"{stem[:-2]}-vocab.pkl")
    if stem in ("model", "vectors", "embeddings", "tensor", "tensors"):
        names += [*_GENERAL, "metadata.tsv"]
    own = matrix.beside(_unpacked(matrix).name + OWN_ENDING)
    return own or projector_labels(matrix) or next(filter(None, map(matrix.beside, names)), None)


def _stem(matrix: Source) -> str:
    return _unpacked(matrix).stem


def _unpacked(matrix: Source) -> PurePath:
    path = PurePath(matrix.name)
    return path.with_suffix("") if path.suffix.lower() in SUFFIXES else path
