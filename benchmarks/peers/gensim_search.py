"""gensim on its own memory-mapped format. Each action prints JSON."""

import json
import sys
import time

from gensim.models import KeyedVectors


def convert(saved: str, glove: str) -> None:
    KeyedVectors.load_word2vec_format(glove, no_header=True).save(saved)


def nearest(saved: str, word: str) -> list[str]:
    return [key for key, _ in KeyedVectors.load(saved, mmap="r").most_similar(word)]


def analogies(saved: str, questions: str) -> dict:
    vectors = KeyedVectors.load(saved)
    began = time.perf_counter()
    _, sections = vectors.evaluate_word_analogies(questions, restrict_vocab=len(vectors))
    return {"seconds": time.perf_counter() - began, "correct": len(sections[-1]["correct"])}


if __name__ == "__main__":
    action = {"convert": convert, "nearest": nearest, "analogies": analogies}[sys.argv[1]]
    print(json.dumps(action(*sys.argv[2:])))
