"""Questions about a whole model, such as its benchmark scores."""
