"""Generate a word2vec binary file with the shape of GoogleNews, and structure like real vectors'.

Words lie in clusters within topics, with a falling spectrum and a little noise in all directions.
In pure noise all words are equally far apart, and no index can work.
"""

import argparse
from pathlib import Path

import numpy as np

_TOPICS, _WORDS_PER_CLUSTER, _INTRINSIC_DIM, _BLOCK = 300, 100, 60, 20_000
_SYLLABLES = [first + second for first in "bdfghklmnprstvwz" for second in "aeiou"]


def word(row: int) -> str:
    """A distinct key for each row. As in GoogleNews, most are capitalised phrases."""
    number = row * 2_654_435_761 % 80**6
    parts = [_SYLLABLES[number // 80**place % 80] for place in range(6)]
    if row % 3 == 0:
        return "".join(parts)
    return f"{''.join(parts[:3]).title()}_{''.join(parts[3:]).title()}"


def generate(path: Path, words: int = 3_000_000, dim: int = 300) -> None:
    random = np.random.default_rng(1)

    def normal(*shape: int) -> np.ndarray:
        return random.standard_normal(shape, np.float32)

    spectrum = np.arange(1, _INTRINSIC_DIM + 1, dtype=np.float32) ** -0.25
    basis = spectrum[:, None] * normal(_INTRINSIC_DIM, dim) / np.float32(dim**0.5)
    clusters = max(1, words // _WORDS_PER_CLUSTER)
    topics = normal(_TOPICS, _INTRINSIC_DIM)[random.integers(_TOPICS, size=clusters)]
    centres = 0.7 * topics + 0.7 * normal(clusters, _INTRINSIC_DIM)
    with path.open("wb") as file:
        file.write(b"%d %d\n" % (words, dim))
        for start in range(0, words, _BLOCK):
            count = min(_BLOCK, words - start)
            places = centres[random.integers(clusters, size=count)]
            vectors = (places + 0.6 * normal(count, _INTRINSIC_DIM)) @ basis
            vectors += 0.3 * (random.random((count, dim), np.float32) - 0.5)
            rows = enumerate(vectors, start)
            file.write(b"".join(b"%b %b" % (word(i).encode(), row.tobytes()) for i, row in rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("--words", type=int, default=3_000_000)
    generate(**vars(parser.parse_args()))
