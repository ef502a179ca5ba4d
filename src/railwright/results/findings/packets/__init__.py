"""Findings about queues, marks, pauses and losses. `rules` lists them."""
