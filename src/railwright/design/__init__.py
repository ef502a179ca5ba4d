"""The design: loading, merging and validation, with messages that name the file and line."""

from railwright.design.design import Design, load

__all__ = ["Design", "load"]
