"""`import`: from the cabling of a running fabric to a design, its faults, and how it differs from a plan."""
