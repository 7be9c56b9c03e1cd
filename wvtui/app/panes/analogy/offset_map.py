"""An analogy's two offsets as arrows, with their cosine."""

from wvtui.app.text import advice
from wvtui.app.widgets.word_map import WordMap
from wvtui.engine.studies.pca import Offsets
from wvtui.render.text_map import Link, Look

_HINT = "For B - A + C: arrows from A to B, and from C to the answer under the cursor."
_ARROWS = (Link(0, 1, "cyan"), Link(2, 3, "yellow"))
_ANSWER = {3: Look("●", "bold")}


class OffsetMap(WordMap):
    def draw(self, offsets: Offsets | None) -> None:
        if offsets is None:
            self.explain(advice(_HINT), title="Offsets")
            return
        cosine = "one is zero" if offsets.cosine is None else f"cosine {offsets.cosine:.3f}"
        self.show(offsets.projection, looks=_ANSWER, links=_ARROWS, title=f"Offsets · {cosine}")
