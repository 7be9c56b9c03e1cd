"""The memory-mapped model store, and the foreign formats that lead into it."""
