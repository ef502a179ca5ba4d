"""Searching a transport's ECN, PFC and congestion-control settings on the packet engine."""
