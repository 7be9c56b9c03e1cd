"""The update rules in plain torch, for any device that torch knows."""
