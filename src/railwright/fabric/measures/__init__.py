"""Figures that follow from a built network: its longest paths, bisection and headroom."""
