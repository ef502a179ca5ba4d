"""The flow files of HPCC's ns-3 simulator, as `ReadFlowInput` in its third.cc reads them."""

from array import array
from pathlib import Path

import numpy as np

from railwright.formats.flow_sizes import MAX_SIZE_BYTES
from railwright.formats.traces.base import MAX_SECONDS, Note, counted_lines, lines_of
from railwright.formats.traces.flows import FlowFile


def read_hpcc(path: Path) -> FlowFile:
    lines = lines_of(path)
    notes = list[Note]()
    whole = array("i")
    real = array("d")
    for line in counted_lines(next(lines), lines, "flows", notes):
        if len(line.words) != 6:
            raise line.unexpected("source, destination, priority group, port, bytes and start in seconds")
        source, destination, group, port, size, start = line.words
        src, dst = line.whole(source, "the source"), line.whole(destination, "the destination")
        if src == dst:
            raise line.error(f"node {src} sends to itself.")
        line.whole(port, "the port")
        whole.extend((line.number, src, dst, line.whole(group, "the priority group", 0, 7)))
        real.extend((line.whole(size, "the size", 1, MAX_SIZE_BYTES), line.real(start, "the start", 0, MAX_SECONDS)))
    numbers, sources, destinations, priority = np.array(whole).reshape(-1, 4).T.copy()
    size_bytes, start_s = np.array(real).reshape(-1, 2).T.copy()
    return FlowFile(path, notes, numbers, sources, destinations, size_bytes, start_s, priority)
