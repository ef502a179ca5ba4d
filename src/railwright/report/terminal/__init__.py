"""Lays a page out for a terminal. Colour only repeats what the words say."""

from railwright.report.terminal.page import page_text, print_page

__all__ = ["page_text", "print_page"]
