"""The physical side of a network: its hardware, racks, cable lengths and ports."""
