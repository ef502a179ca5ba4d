"""Configs as people capture them. Where lines are taken out they are left empty, so the others keep their numbers."""
