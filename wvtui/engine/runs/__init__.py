"""Training runs: their folders, status and events, their control, and sweeps of them."""
