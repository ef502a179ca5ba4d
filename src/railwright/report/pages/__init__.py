"""The page of each command, and the parts that they share."""
