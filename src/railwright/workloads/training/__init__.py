"""One step of training a transformer."""
