"""Train word2vec with gensim's fastest mode, and print the seconds of each phase as JSON."""

import argparse
import json
import time

from gensim.models import Word2Vec


def main(kind: type = Word2Vec, examine=lambda model, corpus: {}) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("output", help="receives the vectors, in word2vec's text format")
    parser.add_argument("settings", type=json.loads, help="the model's arguments, as JSON")
    arguments = parser.parse_args()

    model = kind(**arguments.settings)
    began = time.perf_counter()
    model.build_vocab(corpus_file=arguments.corpus)
    scanned = time.perf_counter()
    model.train(
        corpus_file=arguments.corpus, total_words=model.corpus_total_words, epochs=model.epochs
    )
    trained = time.perf_counter()
    # The export only serves scoring, so it does not count against gensim.
    model.wv.save_word2vec_format(arguments.output)
    seconds = {"prepare": scanned - began, "train": trained - scanned}
    print(json.dumps(seconds | examine(model, arguments.corpus)))


if __name__ == "__main__":
    main()
