"""Child processes, which keep heavy imports and crashes out of the caller."""
