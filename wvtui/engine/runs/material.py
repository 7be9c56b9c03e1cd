"""What a run trains on: its text and, where it carries another model on, that model."""

from wvtui.engine.corpus.preparing import prepare_stream
from wvtui.engine.corpus.renumbering import renumbered
from wvtui.engine.corpus.stream import Stream, find_stream, model_options, model_stream
from wvtui.engine.corpus.typed import with_phrases
from wvtui.engine.runs.run import Recipe
from wvtui.engine.training.continuing import Heritage
from wvtui.engine.vectors.model import Model
from wvtui.engine.vectors.store import open_address
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.progress import Progress
from wvtui.engine.workspace.records import Record


def base_record(base: Model) -> Record:
    """How a recipe names the model that it carries on, and the stream with that model's phrases."""
    has_phrases = (base.about.get("settings") or {}).get("phrases")
    phrases = with_phrases(model_stream(base.about)).key if has_phrases else None
    return base.address | {"fingerprint": base.fingerprint, "phrases": phrases}


def material_for(
    recipe: Recipe, checkpoint: Model | None, progress: Progress
) -> tuple[Stream, Heritage | None]:
    """From its first checkpoint on, a run has no more need of the model that it began with."""
    text = _text(recipe, checkpoint, progress)
    if not recipe.base:
        return text, None
    if checkpoint:
        return renumbered(text, checkpoint.words, progress), None
    progress("joining the vocabularies", None)
    base = open_address(recipe.base)
    if base.fingerprint != recipe.base["fingerprint"]:
        raise WvtuiError(f"{base.name} was replaced before this run could begin. Start it anew.")
    heritage = Heritage.of(base, text, recipe.asked.min_count)
    return renumbered(text, heritage.words, progress), heritage


def _text(recipe: Recipe, checkpoint: Model | None, progress: Progress) -> Stream:
    """A run keeps the stream that it began with, whatever becomes of the files."""
    if recipe.stream and (stream := find_stream(recipe.stream)):
        return stream
    phrases = recipe.base and recipe.base["phrases"]
    teacher = with_phrases(find_stream(phrases)) if phrases else None
    # A run of format 1 reads its text as it did then, which now has another key.
    earlier = checkpoint if checkpoint and "options" not in checkpoint.about["corpus"] else None
    try:
        options = model_options(earlier.about) if earlier else recipe.asked
        stream = prepare_stream(recipe.corpus, options, progress, teacher)
    except WvtuiError as error:
        if checkpoint:
            raise WvtuiError(f"The cached corpus of {checkpoint.name} is gone. {error}") from error
        raise
    if checkpoint and not (model_stream(earlier.about) if earlier else stream.key == recipe.stream):
        raise WvtuiError(
            f"The corpus of {checkpoint.name} has changed, and the cached copy is gone. "
            "Put the original text back, or start a new run."
        )
    return stream
