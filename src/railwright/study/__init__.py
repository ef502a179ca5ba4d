"""Questions that take many runs: comparing, searching, and explaining what was measured."""
