"""What is wrong with a design. `simulation` and `plan` list the rules of those commands."""
