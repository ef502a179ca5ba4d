"""BGP's best-path selection for one prefix, run until no speaker changes its mind.

Sessions are directed edges in rows by speaker, and `back` gives the other direction. An edge's settings are those of
the speaker that it leaves. Policies are run by a function in Python, once for each distinct question.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport free

from railwright.kernel.memory cimport reserve, resize

import numpy as np

cpdef enum State:
    # Why a speaker does not forward over an edge. The routes of the first three are equally good.
    USED
    OTHER_AS
    OVER_MAX_PATHS
    NO_ROUTE
    SESSION_DOWN
    WITHHELD  # by a well-known community
    NOT_REFLECTED
    EXPORT_DENIED
    AS_LOOP
    IMPORT_DENIED
    WORSE

cpdef enum Flag:
    UP = 1
    INTERNAL = 2
    CLIENT = 4
    SENDS_COMMUNITIES = 8
    OVERRIDES_AS = 16
    CHECKS_PEER_AS = 32
    ORIGINATES_DEFAULT = 64

cdef enum:
    NONE = -1
    DEFAULT_PREFERENCE = 100
    CHANGES_PER_SPEAKER = 64  # More than this is taken for an oscillation.


cdef struct Hop:
    int64_t asn
    int32_t next  # Towards the origin.


cdef struct Route:
    int64_t weight
    int64_t preference
    int64_t med
    int32_t path  # Its first hop.
    int32_t length
    int32_t tags
    int32_t scope
    uint64_t passed  # A bit for each AS in its path, by `_bit`, which settles most checks for a loop.
    int64_t steered  # The last policy that changed it: see `_place`.


cdef struct Offer:
    # What a speaker has from the far end of an edge. These are written in no order, so each lies in one place.
    int64_t rank  # See `_rank`.
    int32_t route  # NONE unless it was accepted.
    uint8_t state


cdef struct Receiver:
    # The settings of an edge's far end, copied so that a speaker reads them in a row.
    int64_t own_asn
    int64_t presented_asn
    int32_t allowed
    int32_t imports


cdef inline uint64_t _bit(int64_t asn) noexcept:
    return <uint64_t>1 << (asn & 63)


cdef inline int64_t _place(int32_t edge, bint on_export, int32_t term) noexcept:
    return (<int64_t>term << 32) | (2 * <int64_t>edge + on_export)


cdef inline int64_t _rank(const Route* route, bint is_internal) noexcept:
    """The higher the better: by weight, local preference, a short path, and last eBGP over iBGP."""
    cdef int64_t weight = min(route.weight, 0xFFFF), preference = min(route.preference, <int64_t>0xFFFFFFFF)
    return weight << 47 | preference << 15 | (0x3FFF - min(route.length, 0x3FFF)) << 1 | (not is_internal)


@cython.final
cdef class Speakers:
    cdef const int32_t[::1] first, head, back, exports, max_paths, alike
    cdef const int64_t[::1] asn, peer_asn
    cdef const uint8_t[::1] flags, relaxed, reads_path
    cdef int32_t nodes, edges
    cdef Route* routes
    cdef Hop* hops
    cdef int32_t route_count, route_room, hop_count, hop_room
    cdef int32_t* best  # By speaker.
    cdef int32_t* via  # The edge that its best route came by, or NONE if it is its own.
    cdef Offer* offers  # By edge.
    cdef Receiver* receivers
    cdef bint has_meds
    cdef int32_t* queue
    cdef uint8_t* queued
    cdef int32_t queue_first, queue_size
    cdef uint8_t[::1] state
    cdef int64_t[::1] reason
    cdef object decide
    cdef list tags  # By number. The first are those of a learned route without communities.
    cdef dict tag_numbers, decisions, doubts

    def __init__(
        self, first, head, back, flags, asn, peer_asn, allowed, imports, exports, own_asn, max_paths, relaxed,
        reads_path
    ):
        self.first, self.head, self.back, self.flags = first, head, back, flags
        self.asn, self.peer_asn, self.exports = asn, peer_asn, exports
        self.max_paths, self.relaxed, self.reads_path = max_paths, relaxed, reads_path
        self.nodes, self.edges = len(own_asn), len(head)
        resize(&self.best, self.nodes, sizeof(int32_t))
        resize(&self.via, self.nodes, sizeof(int32_t))
        resize(&self.queue, self.nodes, sizeof(int32_t))
        resize(&self.queued, self.nodes, sizeof(uint8_t))
        resize(&self.offers, self.edges, sizeof(Offer))
        resize(&self.receivers, self.edges, sizeof(Receiver))
        cdef const int64_t[::1] own = own_asn
        cdef const int32_t[::1] allows = allowed, policies = imports
        cdef int32_t edge, far
        for edge in range(self.edges):
            far = self.back[edge]
            self.receivers[edge] = Receiver(own[self.head[edge]], self.asn[far], allows[far], policies[far])

    def __dealloc__(self):
        free(self.routes)
        free(self.hops)
        free(self.best)
        free(self.via)
        free(self.offers)
        free(self.receivers)
        free(self.queue)
        free(self.queued)

    def converge(self, dict origins, bint is_default, decide, alike, plain_tags):
        cdef int32_t node, edge
        cdef int64_t steps = 0
        state, reason = np.empty(self.edges, np.uint8), np.empty(self.edges, np.int64)
        self.state, self.reason = state, reason
        self.decide, self.decisions, self.doubts = decide, {}, {}
        self.alike = alike
        self.tags, self.tag_numbers = [plain_tags], {plain_tags: 0}
        self.route_count = self.hop_count = self.queue_first = self.queue_size = self.has_meds = 0
        for node in range(self.nodes):
            self.best[node], self.via[node], self.queued[node] = NONE, NONE, False
        for edge in range(self.edges):
            self.offers[edge].route, self.offers[edge].state = NONE, NO_ROUTE
        for node, decision in origins.items():
            self.best[node] = self._changed(self._own_route(), decision, NONE, False)
            self._push(node)
        if is_default:
            for node in range(self.nodes):
                self._push(node)
        while self.queue_size and steps <= CHANGES_PER_SPEAKER * <int64_t>self.nodes:
            self._advertise(self._pop(), is_default)
            steps += 1
        cdef uint8_t[::1] routed = np.zeros(self.nodes, np.uint8)
        for node in range(self.nodes):
            routed[node] = self.best[node] != NONE
            self._choose_paths(node)
        return state, reason, routed.base, self.doubts, self.queue_size == 0

    cdef inline void _push(self, int32_t node) noexcept:
        if not self.queued[node]:
            self.queued[node] = True
            self.queue[(self.queue_first + self.queue_size) % self.nodes] = node
            self.queue_size += 1

    cdef inline int32_t _pop(self) noexcept:
        cdef int32_t node = self.queue[self.queue_first]
        self.queue_first = (self.queue_first + 1) % self.nodes
        self.queue_size -= 1
        self.queued[node] = False
        return node

    cdef int _advertise(self, int32_t node, bint is_default) except -1:
        """Sessions in a row that have the same settings share one route."""
        cdef int32_t edge, inward, policy, sent = NONE, accepted = NONE, previous = NONE, checked = NONE
        cdef int32_t route = self.best[node], learned = self.via[node]
        cdef uint8_t flags, refusal = USED
        cdef int32_t export_term = NONE, import_term = NONE, export_doubt = NONE, import_doubt = NONE
        for edge in range(self.first[node], self.first[node + 1]):
            flags, inward = self.flags[edge], self.back[edge]
            if not flags & UP:
                continue
            if previous == NONE or not self._sends_alike(edge, previous):
                previous, checked = edge, NONE
                export_term = export_doubt = NONE
                if is_default and flags & ORIGINATES_DEFAULT:
                    sent, refusal = self._sent(self._own_route(), edge, None), USED
                else:
                    sent = self._exported(route, learned, edge, &refusal, &export_term, &export_doubt)
            if export_doubt != NONE:
                self.doubts[2 * edge + 1] = export_doubt
            if sent == NONE:
                self._refuse(inward, refusal)
                if refusal == EXPORT_DENIED:
                    self.reason[inward] = _place(edge, True, export_term)
                elif refusal == WITHHELD:
                    self.reason[inward] = self.routes[route].steered
            elif self._loops(sent, edge):
                self._refuse(inward, AS_LOOP)
            else:
                policy = self.receivers[edge].imports
                if policy == NONE:
                    accepted, checked, import_doubt = sent, NONE, NONE
                elif policy != checked:
                    checked = policy
                    accepted = self._imported(sent, inward, policy, &import_term, &import_doubt)
                if import_doubt != NONE:
                    self.doubts[2 * inward] = import_doubt
                if accepted == NONE:
                    self._refuse(inward, IMPORT_DENIED)
                    self.reason[inward] = _place(inward, False, import_term)
                else:
                    self._accept(inward, self.head[edge], accepted, flags & INTERNAL)
        return 0

    cdef inline bint _sends_alike(self, int32_t edge, int32_t other) noexcept:
        return (
            self.flags[edge] == self.flags[other]
            and self.exports[edge] == self.exports[other]
            and self.asn[edge] == self.asn[other]
            and not self.flags[edge] & OVERRIDES_AS
        )

    cdef int32_t _exported(
        self, int32_t route, int32_t learned, int32_t edge, uint8_t* refusal, int32_t* term, int32_t* doubt
    ) except -2:
        cdef bint internal = self.flags[edge] & INTERNAL
        refusal[0] = USED
        if route == NONE:
            refusal[0] = NO_ROUTE
        elif self.routes[route].scope > internal:
            refusal[0] = WITHHELD
        elif internal and learned != NONE and self.flags[learned] & INTERNAL:
            if not (self.flags[learned] | self.flags[edge]) & CLIENT:
                refusal[0] = NOT_REFLECTED
        if refusal[0] != USED:
            return NONE
        decision = None
        if self.exports[edge] != NONE:
            decision = self._decision(self.exports[edge], route)
            term[0], doubt[0] = decision.term, decision.doubted_term
            if not decision.permit:
                refusal[0] = EXPORT_DENIED
                return NONE
        return self._sent(route, edge, decision, learned != NONE)

    cdef int32_t _sent(self, int32_t route, int32_t edge, decision, bint is_learned=False) except -2:
        cdef int32_t sent = self._copy(route)
        cdef uint8_t flags = self.flags[edge]
        if not flags & INTERNAL:
            if is_learned:
                self.routes[sent].med = 0
            if flags & OVERRIDES_AS:
                path = [self.asn[edge] if asn == self.peer_asn[edge] else asn for asn in self._path(sent)]
                self.routes[sent].path, self.routes[sent].length = NONE, 0
                for asn in reversed(path):
                    self._prepend(sent, asn)
        if decision is not None:
            self._changed(sent, decision, edge, True)
        if not flags & INTERNAL:
            self._prepend(sent, self.asn[edge])
            self.routes[sent].preference = DEFAULT_PREFERENCE
        self.routes[sent].weight = 0
        if not flags & SENDS_COMMUNITIES:
            self.routes[sent].tags = self.routes[sent].scope = 0
        elif self.routes[sent].tags:
            self._tag(sent, self.tags[self.routes[sent].tags].as_learned())
        return sent

    cdef int32_t _imported(self, int32_t route, int32_t edge, int32_t policy, int32_t* term, int32_t* doubt) except -2:
        decision = self._decision(policy, route)
        term[0], doubt[0] = decision.term, decision.doubted_term
        if not decision.permit:
            return NONE
        return route if term[0] == NONE else self._changed(self._copy(route), decision, edge, False)

    cdef object _decision(self, int32_t policy, int32_t route):
        policy = self.alike[policy]
        path = self._path(route) if self.reads_path[policy] else ()
        key = policy, self.routes[route].tags, path
        decision = self.decisions.get(key)
        if decision is None:
            decision = self.decisions[key] = self.decide(policy, self.tags[self.routes[route].tags], path)
        return decision

    cdef int32_t _changed(self, int32_t route, decision, int32_t edge, bint on_export) except -2:
        if decision.tags is not self.tags[self.routes[route].tags]:
            self._tag(route, decision.tags)
        if decision.term == NONE:
            return route
        if edge != NONE:
            self.routes[route].steered = _place(edge, on_export, decision.term)
        if decision.weight is not None:
            self.routes[route].weight = decision.weight
        if decision.local_preference is not None:
            self.routes[route].preference = decision.local_preference
        if decision.med is not None:
            self.routes[route].med, self.has_meds = decision.med, True
        for asn in reversed(decision.prepend):
            self._prepend(route, asn)
        return route

    cdef int _tag(self, int32_t route, tags) except -1:
        number = self.tag_numbers.setdefault(tags, len(self.tags))
        if number == len(self.tags):
            self.tags.append(tags)
        self.routes[route].tags, self.routes[route].scope = number, tags.scope
        return 0

    cdef inline bint _loops(self, int32_t route, int32_t edge) noexcept:
        cdef int64_t own = self.receivers[edge].own_asn, presented = self.receivers[edge].presented_asn
        cdef int32_t hop = self.routes[route].path, count = 0
        if not self.routes[route].passed & (_bit(own) | _bit(presented)):
            return False
        while hop != NONE:
            count += self.hops[hop].asn == own or self.hops[hop].asn == presented
            hop = self.hops[hop].next
        return count > (0 if self.flags[edge] & CHECKS_PEER_AS else self.receivers[edge].allowed)

    cdef inline void _refuse(self, int32_t edge, uint8_t why) noexcept:
        cdef int32_t node
        self.offers[edge].state = why
        if self.offers[edge].route != NONE:
            self.offers[edge].route = NONE
            node = self.head[self.back[edge]]
            if self.via[node] == edge:
                self._reselect(node)

    cdef inline void _accept(self, int32_t edge, int32_t node, int32_t route, bint is_internal) noexcept:
        cdef int32_t old = self.offers[edge].route
        self.offers[edge] = Offer(_rank(&self.routes[route], is_internal), route, USED)
        if self.via[node] == edge:
            if not self._is_same(old, route):
                self._reselect(node)
        elif self.best[node] == NONE or (self.via[node] != NONE and self._compare(edge, self.via[node]) > 0):
            self.best[node], self.via[node] = route, edge
            self._push(node)

    cdef void _reselect(self, int32_t node) noexcept:
        """Of equal routes the one that was best stays so, as the oldest does in BGP."""
        cdef int32_t edge, chosen = self.via[node] if self.offers[self.via[node]].route != NONE else NONE
        for edge in range(self.first[node], self.first[node + 1]):
            if self.offers[edge].route != NONE and (chosen == NONE or self._compare(edge, chosen) > 0):
                chosen = edge
        self.best[node], self.via[node] = NONE if chosen == NONE else self.offers[chosen].route, chosen
        self._push(node)

    cdef inline int _compare(self, int32_t edge, int32_t other) noexcept:
        """Above 0 if the route from the first edge is the better."""
        cdef int64_t one = self.offers[edge].rank, two = self.offers[other].rank, med, other_med
        if self.has_meds and one >> 1 == two >> 1 and self.peer_asn[edge] == self.peer_asn[other]:
            med, other_med = self.routes[self.offers[edge].route].med, self.routes[self.offers[other].route].med
            if med != other_med:
                return 1 if med < other_med else -1
        return (one > two) - (one < two)

    cdef bint _is_same(self, int32_t route, int32_t other) noexcept:
        cdef Route* one = &self.routes[route]
        cdef Route* two = &self.routes[other]
        cdef int32_t hop = one.path, other_hop = two.path
        if one.weight != two.weight or one.preference != two.preference or one.med != two.med:
            return False
        if one.tags != two.tags or one.length != two.length:
            return False
        while hop != other_hop:
            if self.hops[hop].asn != self.hops[other_hop].asn:
                return False
            hop, other_hop = self.hops[hop].next, self.hops[other_hop].next
        return True

    cdef void _choose_paths(self, int32_t node) noexcept:
        """Which of the accepted routes the speaker forwards by."""
        cdef int32_t edge, chosen = self.via[node], taken = 1
        for edge in range(self.first[node], self.first[node + 1]):
            self.state[edge] = self.offers[edge].state
            if not self.flags[edge] & UP:
                self.state[edge] = SESSION_DOWN
            elif self.offers[edge].route == NONE or edge == chosen:
                continue
            elif chosen == NONE or self._compare(edge, chosen) < 0:
                self.state[edge], self.reason[edge] = WORSE, self.routes[self.offers[edge].route].steered
                if self.reason[edge] == NONE:
                    self.reason[edge] = self.routes[self.best[node]].steered
            elif not self.relaxed[node] and self.peer_asn[edge] != self.peer_asn[chosen]:
                self.state[edge] = OTHER_AS
            elif taken >= self.max_paths[node]:
                self.state[edge] = OVER_MAX_PATHS
            else:
                taken += 1

    cdef int32_t _own_route(self) except -2:
        reserve(&self.routes, &self.route_room, <int64_t>self.route_count + 1, sizeof(Route))
        self.routes[self.route_count] = Route(0, DEFAULT_PREFERENCE, 0, NONE, 0, 0, 0, 0, NONE)
        self.route_count += 1
        return self.route_count - 1

    cdef int32_t _copy(self, int32_t route) except -2:
        cdef int32_t made = self._own_route()
        self.routes[made] = self.routes[route]
        return made

    cdef int _prepend(self, int32_t route, int64_t asn) except -1:
        reserve(&self.hops, &self.hop_room, <int64_t>self.hop_count + 1, sizeof(Hop))
        self.hops[self.hop_count] = Hop(asn, self.routes[route].path)
        self.routes[route].path = self.hop_count
        self.routes[route].length += 1
        self.routes[route].passed |= _bit(asn)
        self.hop_count += 1
        return 0

    cdef tuple _path(self, int32_t route):
        cdef int32_t hop = self.routes[route].path
        path = []
        while hop != NONE:
            path.append(self.hops[hop].asn)
            hop = self.hops[hop].next
        return tuple(path)
