"""A cabling compared with its plan: which device is which, the cables that differ, and what they cost."""
