"""The audit as a whole, and what the differences from a design cost."""
