"""Parts of the screen that several panes use."""
