"""What a model that was trained on a sample corpus should know."""

from wvtui.engine.evaluation.benchmarks import evaluate

PHRASES = {
    "en": ["new_york", "los_angeles", "san_francisco", "hong_kong", "buenos_aires"],
    "de": ["new_york", "los_angeles", "san_francisco", "buenos_aires"],
}
LONG_PHRASE = "rio_de_janeiro"
"""In both corpora. It takes a second pass to learn."""


def known_share(model, language="en"):
    """The share of all the corpus's analogies that the model solves. An unknown word is a miss."""
    result = evaluate(model, f"sample-{language}")
    return result.correct / result.total
