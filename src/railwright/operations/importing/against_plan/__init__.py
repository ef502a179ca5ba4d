"""A cabling beside its plan: which device is which, the cables that differ, and what they cost."""
