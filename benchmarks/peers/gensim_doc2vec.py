"""Train doc2vec with gensim; print the seconds, and the share of paragraphs that it finds again."""

from pathlib import Path

from gensim.models import Doc2Vec
from gensim_word2vec import main
from paragraphs import probes


def retrieval(model: Doc2Vec, corpus: str) -> dict:
    asked = probes(Path(corpus))
    found = sum(
        model.dv.most_similar([model.infer_vector(text.split())], topn=1)[0][0] == line
        for line, text in asked
    )
    return {"found": found / len(asked)}


if __name__ == "__main__":
    main(Doc2Vec, retrieval)
