"""A cabling by itself: its tiers, servers and rails, and what is wrong with it."""
