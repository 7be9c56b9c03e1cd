"""Load a vector file with gensim, and print the seconds that the load alone takes, as JSON."""

import argparse
import json
import time

from gensim.models import KeyedVectors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--binary", action="store_true")
    parser.add_argument("--no-header", action="store_true")
    given = parser.parse_args()

    began = time.perf_counter()
    loaded = KeyedVectors.load_word2vec_format(
        given.file, binary=given.binary, no_header=given.no_header
    )
    seconds = time.perf_counter() - began
    last = loaded.index_to_key[-1]
    print(json.dumps({"seconds": seconds, "word": last, "vector": loaded[last].tolist()}))


if __name__ == "__main__":
    main()
