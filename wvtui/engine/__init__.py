"""Everything that computes or stores. It knows nothing of the screen."""
