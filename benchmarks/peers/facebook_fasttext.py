"""Train fastText's skip-gram with its default settings, and print the seconds as JSON."""

import argparse
import json
import time
from pathlib import Path

import fasttext


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("output", type=Path, help="receives the vectors, as text")
    parser.add_argument("threads", type=int)
    arguments = parser.parse_args()

    began = time.perf_counter()
    model = fasttext.train_unsupervised(arguments.corpus, thread=arguments.threads, verbose=0)
    seconds = time.perf_counter() - began
    # The export only serves scoring, so it does not count against fastText.
    with arguments.output.open("w", encoding="utf-8") as file:
        for word in model.words:
            print(word, *model[word], file=file)
    print(json.dumps({"train": seconds}))


if __name__ == "__main__":
    main()
