"""The compiled loop: its state, islands, switches, NICs and windows. The folders beside it plug into it."""
