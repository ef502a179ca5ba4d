"""Where the rows and lines of a fabric's picture go: across in thousandths of its width, and down in pixels."""

import math

from railwright.report.drawing.fabric import Bundle, FabricPicture

ROW_STEP = 104
ROOM_FOR_ARCHES = 44
# As in the style sheet.
NODE_HEIGHT = 22
SHADES = 6


class MapLayout:
    def __init__(self, picture: FabricPicture) -> None:
        top_row = len(picture.rows) - 1
        self._full_load = picture.full_load
        arched = any(bundle.lower.row == top_row for bundle in picture.bundles)
        self._bottom = top_row * ROW_STEP + (ROOM_FOR_ARCHES if arched else 0)
        self.height = self._bottom + NODE_HEIGHT

    def top(self, row: int) -> int:
        return self._bottom - row * ROW_STEP

    def shade(self, load: float) -> str:
        """A class of the style sheet."""
        if self._full_load is None:
            return "load-2"
        return f"load-{min(math.ceil(load / self._full_load * SHADES - 1e-9), SHADES)}"

    def path(self, bundle: Bundle) -> str:
        """In SVG: a line between rows, or an arch within one."""
        x1 = round(bundle.lower.x * 1000, 1)
        x2 = round(bundle.upper.x * 1000, 1)
        y = self.top(bundle.lower.row)
        if bundle.lower.row != bundle.upper.row:
            return f"M{x1} {y}L{x2} {self.top(bundle.upper.row) + NODE_HEIGHT}"
        arch = y - 14 - int((x2 - x1) / 24)
        return f"M{x1} {y}C{x1} {arch} {x2} {arch} {x2} {y}"
