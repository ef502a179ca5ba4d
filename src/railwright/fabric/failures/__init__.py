"""What can go wrong in a fabric, when it does, and how routes avoid it."""
