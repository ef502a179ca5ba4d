"""Traffic between GPU servers and storage: checkpoints and training data."""
