"""Checks of the configs that devices run."""
