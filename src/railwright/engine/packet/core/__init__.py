"""The compiled loop: its state, partitions, switches and NICs. The folders beside it plug into it."""
