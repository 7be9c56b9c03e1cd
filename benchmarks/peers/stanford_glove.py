"""Run Stanford's four GloVe tools in turn, and print the seconds of each phase as JSON."""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("output", type=Path, help="receives the vectors; must end in .txt")
    parser.add_argument("tools", type=Path, help="the folder of vocab_count, cooccur, and so on")
    parser.add_argument("threads")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)

        def run(tool: str, options: str, source: Path, target: str, *more: object) -> None:
            command = [arguments.tools.resolve() / tool, *options.split(), *more]
            with source.open("rb") as given, (work / target).open("wb") as made:
                subprocess.run(command, stdin=given, stdout=made, cwd=work, check=True)

        began = time.perf_counter()
        run("vocab_count", "-min-count 5", arguments.corpus, "vocab")
        run("cooccur", "-vocab-file vocab -window-size 15 -memory 4", arguments.corpus, "counts")
        run("shuffle", "-memory 4 -seed 1", work / "counts", "shuffled")
        counted = time.perf_counter()
        training = "-input-file shuffled -vocab-file vocab -vector-size 50 -x-max 10 -iter 15"
        saved = arguments.output.resolve().with_suffix("")
        chosen = ("-seed", "1", "-threads", arguments.threads, "-save-file", saved)
        run("glove", training, work / "vocab", "log", *chosen)
        print(json.dumps({"prepare": counted - began, "train": time.perf_counter() - counted}))


if __name__ == "__main__":
    main()
