"""Independent flows between ranks, from a table or a pattern."""
