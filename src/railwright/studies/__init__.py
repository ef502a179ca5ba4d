"""Questions that take many runs: compare, sweep, tune and recommend."""
