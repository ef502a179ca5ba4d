"""All that the rules look at: the devices together, the site's policy, and how they differ from a design."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from functools import cached_property
from typing import Literal, TypeVar

from railwright.design.site import Site
from railwright.devices.audit.baseline import Versions
from railwright.devices.audit.changes import Change, changes_between
from railwright.devices.audit.drift import Comparison, Drift
from railwright.devices.audit.inventory import Device, Inventory, Switch
from railwright.devices.audit.links import Links, enabled_at_both_ends, find_cables, joined_groups, twins_among
from railwright.devices.audit.reachability.analysis import Reachability
from railwright.devices.audit.reachability.hosts import Reference
from railwright.devices.audit.reachability.topology import topology_of
from railwright.devices.audit.verdicts import grouped
from railwright.devices.model import Port, Qos, RateLimit
from railwright.fabric.network import Fabric

DEFAULT_PRIORITY = 3
_Value = TypeVar("_Value", bound=Hashable)


class AuditContext:
    def __init__(
        self,
        inventory: Inventory,
        site: Site,
        drift: Drift | None = None,
        fabric: Fabric | None = None,
        change: Versions | None = None,
        before: "AuditContext | None" = None,
    ) -> None:
        self.change, self.before = change, before
        """With a baseline: which device was which, and the context that they made."""
        self.fabric = fabric
        """The design's, if it has a cluster."""
        self.switches, self.hosts, self.site, self.drift = inventory.switches, inventory.hosts, site, drift
        self.devices = inventory.devices
        self.twins = twins_among(self.switches)
        self._distinct = [each for each in self.switches if each not in self.twins]
        self.cables: Links = find_cables(self._distinct) | {each: {} for each in self.twins}
        self.links = enabled_at_both_ends(self.cables)
        self.dscp = site.dscp.roce
        self.dscp_source: Literal["site", "hosts"] | None = None
        """None if RoCE's DSCP is only taken to be the default."""
        sent = [each.value // 4 for host in self.hosts for each in host.config.forced_class or host.config.nccl_class]
        if drift or "roce" in site.dscp.model_fields_set:
            self.dscp_source = "site"
        elif sent:
            self.dscp, self.dscp_source = commonest(sent, lambda dscp: dscp == site.dscp.roce), "hosts"

    def compared(self, switch: Switch) -> Comparison | None:
        """None unless a design has the switch."""
        return self.drift.of_switch.get(switch) if self.drift else None

    def priority(self, switch: Switch) -> int:
        """For RoCE, where the configs leave it open."""
        comparison = self.compared(switch)
        designed = (comparison.intended if comparison else switch.config).roce_priority
        return DEFAULT_PRIORITY if designed is None else designed

    @cached_property
    def roce_ports(self) -> dict[Switch, tuple[Port, ...]]:
        """For each switch that carries RoCE, the ports that do."""
        found = {switch: self._roce_ports(switch) for switch in self.switches}
        return {switch: ports for switch, ports in found.items() if ports}

    @cached_property
    def fabrics(self) -> list[list[Switch]]:
        """The switches that carry RoCE, in the groups that should agree. No group spans two networks of a design."""
        fabrics = []
        for group in joined_groups(list(self.roce_ports), self.links):
            networks = {each: known.intended.network for each in group if (known := self.compared(each))}
            first = next(iter(networks.values()), None)
            for network in dict.fromkeys([first, *networks.values()]):
                fabrics.append([each for each in group if networks.get(each, first) == network])
        return fabrics

    @cached_property
    def own_lossless(self) -> dict[Switch, frozenset[int]]:
        """The priorities that most of a switch's ports pause."""
        return {
            switch: _majority([port.qos.lossless for port in ports], self.priority(switch))
            for switch, ports in self.roce_ports.items()
        }

    @cached_property
    def majority_lossless(self) -> dict[Switch, frozenset[int]]:
        """Those that the design pauses in a switch's fabric, or else most switches of it."""
        majority = list(map(self._majority_in, self.fabrics))
        return {switch: lossless for fabric, lossless in zip(self.fabrics, majority, strict=True) for switch in fabric}

    def corrected_lossless(self, switch: Switch, qos: Qos) -> frozenset[int]:
        """What a port pauses once it agrees with its fabric, so that no other rule advises building on a mismatch."""
        majority = self.majority_lossless[switch]
        # Where only the label on the right queue is wrong, DSCP and ECN will follow it.
        return qos.lossless if not majority or qos.lossless_queues == majority else majority

    def without_pfc(self, switch: Switch) -> list[Port]:
        """The ports that lack PFC and should have it, unless the far end is audited.

        They had it in the design or the baseline, or name their peer and have the speed of ports that do have it.
        """
        up = [port for port in switch.config.ports if port.enabled]
        if not (bare := [port for port in up if not port.qos.lossless and port.name not in self.links[switch]]):
            return []
        expected = {port.name for port in self._earlier_ports(switch) if port.enabled and port.qos.lossless}
        counts = Counter((port.speed_bps, bool(port.qos.lossless)) for port in up if port.peer)

        def is_like_the_others(port: Port) -> bool:
            """A switched port may lead to any kind of host, so it counts only as one of a few."""
            lossless = counts[port.speed_bps, True]
            return bool(port.peer) and (lossless > 0 if port.address else lossless >= 4 * counts[port.speed_bps, False])

        return [port for port in bare if port.name in expected or is_like_the_others(port)]

    def _earlier_ports(self, switch: Switch) -> tuple[Port, ...]:
        if comparison := self.compared(switch):
            return comparison.expected.ports
        earlier = self.change.earlier.get(switch) if self.change else None
        return earlier.config.ports if isinstance(earlier, Switch) else ()

    def roce_priorities(self, switch: Switch, qos: Qos) -> frozenset[int]:
        """The one that carries RoCE on a port, or all that might."""
        mapped = (qos.dscp_priority or {}).get(self.dscp) if qos.trust != "cos" else None
        lossless = self.corrected_lossless(switch, qos)
        if mapped is not None and (mapped in lossless or not lossless):
            return frozenset([mapped])
        return lossless or frozenset([self.priority(switch)])

    def rate_limit(self, switch: Switch, port: Port, drops: bool) -> RateLimit | None:
        """The tightest policer, or else shaper, that holds RoCE below a port's speed."""
        priorities = self.roce_priorities(switch, port.qos)
        limits = (each for each in port.qos.limits if each.drops == drops and each.priority in (None, *priorities))
        shares = {each: each.share_of(port.speed_bps) or 0 for each in limits}
        return min((each for each in shares if shares[each] < 1), key=shares.__getitem__, default=None)

    @cached_property
    def reachability(self) -> Reachability:
        gone = [each for each in self.change.gone if isinstance(each, Switch)] if self.change else []
        reference, earlier = self._reference(), self.before and self.before.reachability
        cables = self.cables | find_cables(gone)
        topology = topology_of([*self._distinct, *gone], cables, reference and reference.topology)
        carrying = self.roce_ports | {each: each.config.ports for each in self.switches if each.system.only_routes}
        return Reachability(topology, carrying, self.dscp, reference, earlier.numbers if earlier else None)

    def _reference(self) -> Reference | None:
        """What should be there. The design goes first, unless the change has removed a switch."""
        if self.before and self.change and (self.change.gone or not self.drift):
            earlier = self.before.reachability
            return Reference(earlier.topology, [host.attachment for host in earlier.hosts], is_design=False)
        if self.drift:
            compared = self.drift.of_switch
            expected = [replace(each, config=compared[each].expected) for each in self._distinct if each in compared]
            topology = topology_of(expected, find_cables(expected))
            return Reference(topology, topology.hosts, is_design=True)
        return None

    @cached_property
    def changed_lines(self) -> dict[Device, list[Change]]:
        """Against the baseline, or else the design. Only the devices that have some."""
        earlier: dict[Device, Device] = self.change.earlier if self.change else {}
        if self.drift and not self.change:
            earlier = {switch: replace(switch, text=each.text) for switch, each in self.drift.of_switch.items()}
        found = {new: changes_between(old.lines(), new.lines()) for new, old in earlier.items() if old.text != new.text}
        return {device: changes for device, changes in found.items() if changes}

    def has_unread_change(self, switch: Switch) -> bool:
        changes = self.changed_lines.get(switch, ()) if self.change else ()
        return any(each.line.status == "not understood" for each in changes)

    @cached_property
    def drops_doubted_line(self) -> bool:
        """Whether the change removes a line that may have routed traffic in a way that is beyond the model."""
        if not self.change:
            return False
        for device, changes in self.changed_lines.items():
            if isinstance(earlier := self.change.earlier[device], Switch):
                doubted = {each.line for each in earlier.config.doubts}
                if any(each.kind == "removed" and each.line.number in doubted for each in changes):
                    return True
        return False

    def _majority_in(self, fabric: list[Switch]) -> frozenset[int]:
        if designed := next(filter(None, map(self.compared, fabric)), None):
            return commonest(port.qos.lossless for port in designed.expected.ports if port.enabled)
        return _majority([self.own_lossless[switch] for switch in fabric], DEFAULT_PRIORITY)

    def _roce_ports(self, switch: Switch) -> tuple[Port, ...]:
        if switch.system.only_routes:
            return ()
        up, links = [port for port in switch.config.ports if port.enabled], self.links[switch]
        priority = self.priority(switch)
        paused = {name for name, far in links.items() if far.port.qos.lossless}
        own = {port.name for port in up if port.qos.lossless or self._marks_roce(port.qos, priority)}
        # A management switch may hang off a port that has PFC only because all ports do.
        if own or switch.config.declares_roce or 4 * len(paused) >= max(len(up), 8):
            own |= paused | {port.name for port in up if port.qos.global_pause}
            own |= {port.name for port in self.without_pfc(switch)}
            return tuple(port for port in up if port.name in own or not own)
        return ()

    def _marks_roce(self, qos: Qos, priority: int) -> bool:
        mapped = qos.dscp_priority or {}
        return priority in qos.ecn and (
            mapped.get(self.dscp, priority) == priority
            or any(mapped.get(dscp) == priority for dscp in self._lossless_dscps)
        )

    @cached_property
    def _lossless_dscps(self) -> frozenset[int]:
        """On the first lossless port of any switch."""
        firsts = (next((port for port in each.config.ports if port.qos.lossless), None) for each in self.switches)
        return frozenset().union(*(lossless_dscps(port.qos) for port in firsts if port))


def _majority(sets: list[frozenset[int]], priority: int) -> frozenset[int]:
    """In a tie, the one that is closest to RoCE's priority alone."""
    return commonest(sets, lambda each: 10 * (priority in each) + 9 * bool(each) - len(each))


def kinds_of_dscp(ports: Iterable[Port]) -> Counter[frozenset[int]]:
    """How many of the ports keep each set of labels lossless."""
    kinds: Counter[frozenset[int]] = Counter()
    # Like ports share their map, even where each has a Qos of its own.
    for alike in grouped(ports, lambda port: (id(port.qos.dscp_priority), port.qos.lossless, port.qos.trust)).values():
        kinds[lossless_dscps(alike[0].qos)] += len(alike)
    return kinds


def lossless_dscps(qos: Qos) -> frozenset[int]:
    mapping = qos.dscp_priority if qos.dscp_priority and qos.trust in ("dscp", None) else {}
    return frozenset(dscp for dscp, priority in mapping.items() if priority in qos.lossless)


def commonest(values: Iterable[_Value], preferred: Callable[[_Value], float] = lambda value: 0) -> _Value:
    counts = Counter(values)
    return max(counts, key=lambda value: (counts[value], preferred(value)))
