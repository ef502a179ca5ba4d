"""Joins routing, the solver and the event loop."""

import numpy as np

from railwright.arrays import Floats, Ints
from railwright.engine._agenda import Agenda
from railwright.engine.changes import Changes
from railwright.engine.flow._loop import Loop
from railwright.engine.flow.conditions import fabric_under, require_routes
from railwright.engine.flow.host_limits import limited
from railwright.engine.flow.ledger import Ledger
from railwright.engine.flow.lowering import Lowered, link_bytes, lower, solver_for
from railwright.engine.flow.router import Router
from railwright.engine.trace import NO_LINK, Bottlenecks, Trace
from railwright.fabric.failures.damage import Rerouter
from railwright.fabric.failures.faults import HEALTHY, Condition
from railwright.fabric.network import Fabric
from railwright.schedule import Operations, Transfers


class FlowEngine:
    """See `Engine`."""

    def __init__(self, fabric: Fabric, transfers: Transfers, seed: int) -> None:
        transfers.check(fabric.endpoints)
        self._fabric, self._transfers, self._seed = fabric, transfers, seed
        router = Router(fabric, seed)
        self.ledger = Ledger(router, lower(router, transfers))
        """Of the healthy fabric."""
        self._changes, self._rerouter = Changes(fabric.faults), Rerouter()
        self._routed = self.ledger.router, self.ledger.sets
        self._earlier_bytes: Floats | float = 0.0
        self._agenda = Agenda(len(transfers))
        self._loop = Loop(self._agenda, self.ledger.sets.unit, fabric.backend.transport.mtu)
        self._use(*self._routed)

    @property
    def now_s(self) -> float:
        return self._loop.now_s

    def submit(self, operations: Operations) -> None:
        self._loop.submit(limited(operations, self.ledger.sets.host_s_per_byte))
        self.ledger.add(operations)
        if self._changes.lasts:
            self._require_routes(operations.transfer_set)

    def advance(self, until_s: float = np.inf, completions: int = 1) -> Ints:
        while True:
            self._changes.catch_up(self.now_s, self._apply)
            if not self._loop.advance(until_s, completions, self._changes.next_s):
                return self._agenda.take_completed()

    def trace(self) -> Trace:
        start_s, delivered_s, acknowledged_s, cause = self._agenda.history()
        moving_s, flows, link = self._loop.pace()
        ledger, nobody = self.ledger, np.full(len(link), NO_LINK)
        bottlenecks = Bottlenecks(moving_s, ledger.line_rate_s(), link, flows, ledger.idle_s(), nobody)
        carried = self._earlier_bytes + link_bytes(*self._routed, self._loop.set_bytes())
        return Trace(start_s, delivered_s, acknowledged_s, cause, bottlenecks, carried)

    def _apply(self, condition: Condition) -> None:
        before, self._routed = self._routed, (self.ledger.router, self.ledger.sets)
        if condition != HEALTHY:
            router = Router(fabric_under(self._fabric, condition, self._rerouter), self._seed)
            self._routed = router, lower(router, self._transfers)
        self._earlier_bytes += link_bytes(*before, self._use(*self._routed))
        if self._changes.lasts and self._agenda.size:
            self._require_routes(self.ledger.owner[self._agenda.unsent()])

    def _use(self, router: Router, sets: Lowered) -> Floats:
        """Returns what each set sent over the routes before."""
        solver, links = solver_for(sets.loads, router.fabric.link_payload_bytes_per_s, len(self._transfers))
        return self._loop.use(solver, links, sets.timing)

    def _require_routes(self, needed: Ints) -> None:
        router, sets = self._routed
        require_routes(router.fabric, self._transfers, sets, needed, self._changes.since_s)
