"""Checking all that a model has stored."""

from wvtui.engine.common.errors import explained
from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.corpus import saved_with_model
from wvtui.engine.storage.home import home
from wvtui.engine.vectors.model import Model


def verify(model: Model, progress: Progress = silent) -> str:
    """Raises an error that names a damaged file. Returns a sentence on how sure the result is."""
    assert model.folder
    with explained():
        model.check.everything(progress)
        saved_with_model.require_present(model.about, model.folder)
        saved_with_model.checked_folder(model.folder)
    if model.folder.is_relative_to(home() / "cache") and model.about.source:
        return f"The converted copy of {model.name} is intact. The file itself has no checksums."
    if model.check.method == "checksums":
        return f"{model.name} is intact: all its arrays match their checksums."
    return (
        f"No damage was found in {model.name}. It has storage format 1, without checksums, so its "
        "vectors were compared with their norms, which a changed sign or last digit escapes."
    )
