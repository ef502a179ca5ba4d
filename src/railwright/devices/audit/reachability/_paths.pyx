"""Follows packets through the switches' tables, and holds the paths that they take against the shortest ones.

Edges are in rows by the node that they leave.
"""

cimport cython
from libc.stdint cimport int32_t, uint8_t

import numpy as np

cpdef enum Action:
    UNROUTED
    FORWARD
    DELIVER
    DISCARD

cpdef enum Fate:
    # Bits, since equal-cost paths may end in both ways.
    ARRIVES = 1
    LOST = 2

cdef enum:
    NONE = -1
    ON_PATH = 4
    DONE = 8


@cython.final
cdef class Paths:
    cdef const int32_t[::1] first, head
    cdef const uint8_t[::1] is_path  # By edge: whether traffic should take it where it is on a shortest path.
    cdef int32_t[::1] stack, cursor, distance
    cdef int32_t nodes

    def __init__(self, first, head, is_path):
        self.first, self.head, self.is_path = first, head, is_path
        self.nodes = len(first) - 1
        self.stack, self.cursor, self.distance = (np.empty(self.nodes, np.int32) for _ in range(3))

    def follow(
        self, const int32_t[::1] sources, const uint8_t[::1] action, const uint8_t[::1] used, const uint8_t[::1] blocked
    ):
        cdef uint8_t[::1] fate = np.zeros(self.nodes, np.uint8)
        cdef int32_t[::1] site = np.full(self.nodes, NONE, np.int32)
        cdef int32_t at, node, edge, to, depth, end
        cdef list sites = []
        for at in range(len(sources)):
            if fate[sources[at]]:
                continue
            self.stack[0], depth = sources[at], 1
            while depth:
                node = self.stack[depth - 1]
                end = self.first[node + 1]
                if not fate[node]:
                    fate[node], self.cursor[node] = ON_PATH, self.first[node] if action[node] == FORWARD else end
                    if action[node] == DELIVER:
                        fate[node] |= ARRIVES
                    elif action[node] != FORWARD:
                        _lose(fate, site, node, node, sites)
                edge = self.cursor[node]
                while edge < end:
                    if used[edge]:
                        to = self.head[edge]
                        if blocked[edge]:
                            _lose(fate, site, node, self.nodes + edge, sites)
                        elif not fate[to]:
                            break
                        elif fate[to] & ON_PATH:
                            _lose(fate, site, node, node, sites)
                        else:
                            fate[node] |= fate[to] & (ARRIVES | LOST)
                            if site[node] == NONE:
                                site[node] = site[to]
                    edge += 1
                self.cursor[node] = edge
                if edge < end:
                    self.stack[depth] = self.head[edge]
                    depth += 1
                else:
                    fate[node] ^= ON_PATH | DONE
                    depth -= 1
        return fate.base, site.base, sites

    def missed(
        self, const int32_t[::1] sources, const int32_t[::1] targets, const uint8_t[::1] routed, const uint8_t[::1] used
    ):
        cdef int32_t at, node, edge, count = self._search(targets)
        cdef uint8_t[::1] wanted = np.zeros(self.nodes, np.uint8)
        cdef list edges = []
        for at in range(len(sources)):
            wanted[sources[at]] = True
        for at in range(count - 1, -1, -1):
            node = self.stack[at]
            if wanted[node]:
                for edge in range(self.first[node], self.first[node + 1]):
                    if self._leads_closer(node, edge):
                        wanted[self.head[edge]] = True
                        if not used[edge] and routed[self.head[edge]]:
                            edges.append(edge)
        return edges

    def frontiers(self, const int32_t[::1] targets, const uint8_t[::1] routed):
        cdef int32_t at, node, edge, count = self._search(targets)
        cdef int32_t[::1] frontier = np.full(self.nodes, NONE, np.int32)
        for at in range(count):
            node = self.stack[at]
            for edge in range(self.first[node], self.first[node + 1]):
                if self._leads_closer(node, edge):
                    if routed[self.head[edge]]:
                        frontier[node] = edge
                        break
                    if frontier[node] == NONE:
                        frontier[node] = frontier[self.head[edge]]
        return frontier.base

    def distances(self, const int32_t[::1] targets):
        self._search(targets)
        return np.array(self.distance)

    cdef inline bint _leads_closer(self, int32_t node, int32_t edge) noexcept:
        return self.distance[self.head[edge]] == self.distance[node] - 1 and self.is_path[edge]

    cdef int32_t _search(self, const int32_t[::1] targets) noexcept:
        """Breadth first. Leaves the nodes in `stack`, the nearest first, and gives their number."""
        cdef int32_t at, node, edge, count = 0
        for node in range(self.nodes):
            self.distance[node] = NONE
        for at in range(len(targets)):
            if self.distance[targets[at]] == NONE:
                self.distance[targets[at]], self.stack[count] = 0, targets[at]
                count += 1
        at = 0
        while at < count < self.nodes:
            node = self.stack[at]
            for edge in range(self.first[node], self.first[node + 1]):
                if self.distance[self.head[edge]] == NONE and self.is_path[edge]:
                    self.distance[self.head[edge]], self.stack[count] = self.distance[node] + 1, self.head[edge]
                    count += 1
            at += 1
        return count


cdef inline int _lose(uint8_t[::1] fate, int32_t[::1] site, int32_t node, int32_t where, list sites) except -1:
    fate[node] |= LOST
    if site[node] == NONE:
        site[node] = where
    sites.append(where)
    return 0
