"""The least that a candidate can cost, from counting its switches and NICs."""

from pydantic import TypeAdapter

from railwright.costing.prices import switch_price
from railwright.design import Design
from railwright.errors import InputError
from railwright.fabric.topologies import Topology
from railwright.run.workload import fabric_of
from railwright.studies.runs.result import Cost

_TOPOLOGY = TypeAdapter[Topology](Topology)


class PriceFloor:
    """For every shape of the same hardware as one design that was priced."""

    def __init__(self, design: Design, cost: Cost) -> None:
        backend = fabric_of(design).roles["backend"]
        # A phase buys only some of the switches of its final form.
        self._parts = None if design.networks.room_for or backend.phase else backend.equipment.parts
        parts, quotes = backend.equipment.parts, {name.lower(): usd for name, usd in design.costing.quotes.items()}
        self._leaf_usd, self._spine_usd = (
            round(switch_price(switch, parts.link_bps, quotes).usd, 2) for switch in (parts.leaf, parts.spine)
        )
        self._nics_usd = sum(line.cost_usd for line in cost.bom if line.category == "nic")
        self._other_switches_usd = sum(
            line.cost_usd for line in cost.bom if line.category == "switch" and line.network in ("frontend", "storage")
        )

    def usd(self, topology: dict[str, object]) -> float:
        """`topology` is as a design file has it. Modules, cables, spares and management can only add to this."""
        if self._parts is None:
            return self._nics_usd
        try:
            size = _TOPOLOGY.validate_python(topology).size(self._parts)
        except InputError:
            size = None
        leaves, *above = size.switches if size else (0,)
        return self._nics_usd + self._other_switches_usd + leaves * self._leaf_usd + sum(above) * self._spine_usd
