"""The networks that are worth buying, by cost against time."""
