"""Lays a page out as one HTML file that needs nothing else."""

from railwright.report.html.page import check_destination, embedded_html, page_html

__all__ = ["check_destination", "embedded_html", "page_html"]
