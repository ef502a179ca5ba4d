"""Breadth-first search, and the forwarding tables that follow from it."""

import numpy as np

from railwright.arrays import require_range
from railwright.cancellation import checkpoint

cimport cython
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free
from libc.string cimport memcmp

from railwright.kernel.export cimport to_array
from railwright.kernel.memory cimport IntList, append


@cython.final
cdef class Search:
    cdef:
        const int64_t[::1] first  # per node, where its part of `link` and `neighbour` begins
        const int32_t[::1] link
        const int32_t[::1] neighbour
        int32_t first_forwarder  # nodes below this one only send and receive
        int32_t[::1] distance
        int32_t[::1] queue
        # The tables, one entry after another in the order found.
        IntList entry_node, entry_begins, entry_size, entry_links
        int32_t[::1] last_size  # per node, the size of its latest entry, or -1
        int32_t[::1] last_links  # and where that entry's links are

    def __init__(self, first, link, neighbour, first_forwarder):
        self.first = first
        self.link = link
        self.neighbour = neighbour
        self.first_forwarder = first_forwarder
        if len(link) != len(neighbour):
            raise ValueError("each link needs one neighbour")
        require_range("first", first, 0, len(link) + 1)
        require_range("neighbour", neighbour, 0, len(first) - 1)
        self.distance = np.empty(len(first) - 1, np.int32)
        self.queue = np.empty(len(first) - 1, np.int32)

    def __dealloc__(self):
        free(self.entry_node.items)
        free(self.entry_begins.items)
        free(self.entry_size.items)
        free(self.entry_links.items)

    def distances(self, const int32_t[::1] sources):
        require_range("sources", np.asarray(sources), 0, len(self.queue))
        distinct = np.unique(sources)  # The queue has room for each node once.
        np.asarray(self.queue)[:len(distinct)] = distinct
        self.flood(len(distinct))
        return np.array(self.distance)

    def tables(self, const int32_t[::1] by_address, const int32_t[::1] only_switch):
        """Each entry's node, first address and number of links, and those links end to end."""
        cdef int32_t nodes = len(self.distance), hosts = len(by_address)
        cdef int32_t address, host, switch, node, searched = -1
        if not hosts == len(only_switch) <= nodes:
            raise ValueError("each host needs an address, and its only switch or -1")
        require_range("by_address", np.asarray(by_address), 0, hosts)
        require_range("only_switch", np.asarray(only_switch), -1, nodes)
        self.last_size = np.full(nodes, -1, np.int32)
        self.last_links = np.zeros(nodes, np.int32)
        for address in range(hosts):
            host = by_address[address]
            switch = only_switch[host]
            if switch < 0 or switch != searched:
                checkpoint()
                searched = switch
                self.queue[0] = host if switch < 0 else switch
                self.flood(1)
                for node in range(nodes):
                    if node != switch and (node >= hosts or only_switch[node] < 0):
                        self.enter(node, address, -1)
            if switch >= 0:
                self.enter(switch, address, host)
                self.enter(host, 0, switch)
        return (to_array(&self.entry_node), to_array(&self.entry_begins), to_array(&self.entry_size),
                to_array(&self.entry_links))

    cdef void flood(self, int32_t size) noexcept:
        """Measure distances from the first `size` nodes of the queue."""
        cdef int32_t node, other, head = 0
        cdef int64_t at
        self.distance[:] = -1
        for at in range(size):
            self.distance[self.queue[at]] = 0
        while head < size:
            node = self.queue[head]
            head += 1
            for at in range(self.first[node], self.first[node + 1]):
                other = self.neighbour[at]
                if self.distance[other] < 0:
                    self.distance[other] = self.distance[node] + 1
                    if other >= self.first_forwarder:
                        self.queue[size] = other
                        size += 1

    cdef int enter(self, int32_t node, int32_t address, int32_t towards) except -1:
        """Start an entry with the links to `towards` or, without one, to nearer nodes, unless the last is the same."""
        cdef int32_t other, size, start = self.entry_links.size, nearer = self.distance[node] - 1
        cdef int64_t at
        for at in range(self.first[node], self.first[node + 1]):
            other = self.neighbour[at]
            if other == towards or (towards < 0 <= nearer == self.distance[other]
                                    and (nearer == 0 or other >= self.first_forwarder)):
                append(&self.entry_links, self.link[at])
        size = self.entry_links.size - start
        if size == self.last_size[node] and (size == 0 or memcmp(
                self.entry_links.items + start, self.entry_links.items + self.last_links[node],
                size * sizeof(int32_t)) == 0):
            self.entry_links.size = start
            return 0
        self.last_size[node] = size
        self.last_links[node] = start
        append(&self.entry_node, node)
        append(&self.entry_begins, address)
        return append(&self.entry_size, size)
