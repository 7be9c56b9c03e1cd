"""The Analogy tab."""

from wvtui.app.panes.analogy.pane import AnalogyPane

__all__ = ["AnalogyPane"]
