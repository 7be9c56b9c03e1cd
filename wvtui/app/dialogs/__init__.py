"""Windows that open over the panes."""
