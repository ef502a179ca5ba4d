"""The link that marked most packets, and how long it stood idle all the same."""

import numpy as np

from railwright.engine.trace import NO_LINK, Trace
from railwright.fabric.network import Fabric
from railwright.results.records import MarkedLink


def most_marked(fabric: Fabric, trace: Trace) -> MarkedLink | None:
    """If it set an operation's pace. A failed link can look idle while it is full."""
    packets, limit = trace.packets, trace.bottlenecks.link
    if packets is None or packets.phases or fabric.faults.cables:
        return None
    links = packets.links
    link = int(np.argmax(links.ecn_marks))
    # The same flows may fill several links in a row, of which only the first queues.
    as_loaded = limit[(limit != NO_LINK) & (links.sent_bytes[limit] == links.sent_bytes[link])]
    if not (links.ecn_marks[link] and len(as_loaded)):
        return None
    own = np.flatnonzero(limit == (link if link in as_loaded else as_loaded[0]))
    own = own[np.argsort(trace.start_s[own])]
    end_s = np.maximum.accumulate(trace.delivered_s[own])
    wanted_s = (end_s - np.maximum(trace.start_s[own], np.append(0, end_s[:-1]))).sum()
    used_s = links.sent_bytes[link] / fabric.link_payload_bytes_per_s[link] + links.paused_s[link]
    network, link = fabric.locate(link)
    return MarkedLink(network.name, link, float(1 - used_s / wanted_s))
