"""Flow-size distributions, as the traffic generators of HPCC and its successors read them."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from railwright.arrays import Floats
from railwright.errors import InputError
from railwright.files import display, read_text
from railwright.formats.numbers import read_number

MAX_BYTES = 10_000_000
MAX_SIZE_BYTES = 2**50


class FlowSizes(NamedTuple):
    """A cumulative distribution, with straight lines between its points."""

    size_bytes: Floats
    share: Floats
    """Of flows that are no larger. It ends at 1."""

    @property
    def mean_bytes(self) -> float:
        below = np.append(self.size_bytes[0], self.size_bytes[:-1])
        return max(float(np.sum(np.diff(self.share, prepend=0) * (below + self.size_bytes) / 2)), 1.0)

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        return np.maximum(np.rint(np.interp(rng.random(count), self.share, self.size_bytes)), 1)


def read_flow_sizes(path: Path) -> FlowSizes:
    """Each line has a size in bytes and the share of flows up to it, which ends at 100 or at 1."""
    points = [(0.0, 0.0)]
    place = display(path)
    for number, line in enumerate(read_text(path, MAX_BYTES).splitlines(), start=1):
        if not (cells := line.partition("#")[0].split()):
            continue
        place = f"{display(path)}:{number}"
        point = [read_number(cell.removesuffix("%"), ".") for cell in cells]
        if len(point) != 2 or not np.isfinite(point).all():
            cause = f"expected a size in bytes, a space and a cumulative percentage, not {line.strip()[:40]!r}"
            raise InputError(cause, place=place)
        size, share = point
        if size < points[-1][0] or share < points[-1][1] or size > MAX_SIZE_BYTES:
            raise InputError("sizes and percentages must both rise from 0, and sizes stay within 2^50", place=place)
        points.append((size, share))
    if points[-1][1] not in (1, 100):
        raise InputError(f"the distribution must end at 100 or at 1, not at {points[-1][1]:g}", place=place)
    sizes, shares = np.array(points[1:]).T
    return FlowSizes(sizes, shares / shares[-1])
