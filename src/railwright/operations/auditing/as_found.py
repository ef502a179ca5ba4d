"""Turns the differences from a design into changes of it that can be simulated."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from railwright.design.design import Design
from railwright.devices.audit.context import AuditContext
from railwright.devices.audit.drift import Drift
from railwright.devices.audit.inventory import Host
from railwright.devices.audit.record import DeviceFinding
from railwright.devices.audit.rules.mtu import roce_mtu
from railwright.devices.audit.verdicts import Topic
from railwright.fabric.network import Fabric
from railwright.fabric.transports import Roce
from railwright.operations.auditing.ports import PortPair, own_settings, port_pairs

MOST_APART = 6
"""Up to this many differences are each run alone. More are run by their kind of setting."""
_ASSUMING = {"mtu": "with all hosts sending packets that fit", "balancing": "as if every switch had it"}
_Failure = dict[str, Any]


@dataclass
class Variant:
    setting: Topic | Literal["all"]
    devices: list[str]
    failures: list[_Failure] = field(default_factory=list)
    keys: dict[str, Any] = field(default_factory=dict)
    assuming: str | None = None

    @property
    def needs_packets(self) -> bool:
        return any(each["kind"] == "misconfigured" for each in self.failures) or any("pfc" in key for key in self.keys)


def variants_of(
    design: Design, fabric: Fabric, context: AuditContext, findings: Sequence[DeviceFinding]
) -> list[Variant]:
    assert context.drift is not None
    drift, shares = context.drift, _shares_left(context)
    pairs = list(port_pairs(design, fabric, drift, {device for device, _ in shares}))
    apart = [*_of_ports(pairs), *_of_links(pairs, shares), *_of_whole_networks(pairs, drift)]
    if len(apart) > MOST_APART:
        topics = dict.fromkeys(each.setting for each in apart)
        apart = [joined(topic, [each for each in apart if each.setting == topic]) for topic in topics]
    if isinstance(roce := fabric.backend.transport, Roce):
        apart += _of_hosts(roce, context.hosts, findings)
    return apart


def _of_ports(pairs: list[PortPair]) -> Iterator[Variant]:
    failures: dict[tuple[Topic, str], list[_Failure]] = {}
    for pair in pairs:
        for topic, settings in own_settings(pair).items():
            place = {"network": pair.network.name, "switch": pair.switch, "towards": [pair.towards]}
            failures.setdefault((topic, pair.device), []).append({"kind": "misconfigured", **place, **settings})
    for (topic, device), listed in failures.items():
        yield Variant(topic, [device], _gathered(_counted(listed)))


def _shares_left(context: AuditContext) -> dict[tuple[str, str], float]:
    """By device and port, the share of its speed that a session that is down, or a shaper, leaves to RoCE."""
    shares = {}
    for switch, ports in context.roce_ports.items():
        for port in (each for each in ports if each.qos.limits):
            if (limit := context.rate_limit(switch, port, drops=False)) and (share := limit.share_of(port.speed_bps)):
                shares[switch.name, port.name] = share
    graph = context.reachability.graph
    for fault in (each for each in context.reachability.outcome if not each.lost):
        for edge in fault.down:
            for end in filter(None, (graph.end(edge), graph.end(int(graph.back[edge])))):
                if end.switch is fault.cause.switch:
                    shares |= {(end.switch.name, port.name): 0 for port in end.ports}
    return shares


def _of_links(pairs: list[PortPair], shares: Mapping[tuple[str, str], float]) -> Iterator[Variant]:
    """A link that both its ends have shut or slowed counts once."""
    failures: dict[str, list[_Failure]] = {}
    seen = set()
    left = [(_share_of_speed(pair) * shares.get((pair.device, pair.expected.name), 1), pair) for pair in pairs]
    for share, pair in sorted(left, key=lambda each: each[0] > 0):
        cable = pair.network.name, pair.link // 2
        if share < 1 and cable not in seen:
            seen.add(cable)
            fault = {"kind": "link_degraded", "factor": max(share, 1e-3)} if share else {"kind": "link_down"}
            place = {"network": pair.network.name, "link": [pair.switch, pair.towards]}
            failures.setdefault(pair.device, []).append(fault | place)
    for device, listed in failures.items():
        yield Variant("ports", [device], _counted(listed))


def _share_of_speed(pair: PortPair) -> float:
    if not (pair.found and pair.found.enabled):
        return 0
    found_bps, expected_bps = pair.found.speed_bps, pair.expected.speed_bps
    return found_bps / expected_bps if found_bps and expected_bps else 1


def _counted(failures: list[_Failure]) -> list[_Failure]:
    """Parallel links give equal ones."""
    return [json.loads(text) | {"count": count} for text, count in Counter(map(json.dumps, failures)).items()]


def _gathered(failures: list[_Failure]) -> list[_Failure]:
    """One for those that differ only in the far end."""
    alike: dict[str, _Failure] = {}
    for failure in failures:
        pattern: _Failure = failure | {"towards": []}
        alike.setdefault(json.dumps(pattern), pattern)["towards"] += failure["towards"]
    return list(alike.values())


def _of_whole_networks(pairs: list[PortPair], drift: Drift) -> Iterator[Variant]:
    """The engines have one MTU and one load balancer for a network."""
    variants: dict[Topic, Variant] = {}

    def note(topic: Topic, pair: PortPair, key: str, value: Any) -> None:
        variant = variants.setdefault(topic, Variant(topic, [], assuming=_ASSUMING[topic]))
        key = f"networks.{pair.network.name}.{key}"
        variant.keys[key] = min(value, variant.keys.get(key, value))
        if pair.device not in variant.devices[-1:]:
            variant.devices.append(pair.device)

    balancing = {
        switch.name: switch.config.balancing
        for switch, comparison in drift.of_switch.items()
        if any(each.topic == "balancing" for each in comparison.differences)
    }
    for pair in pairs:
        transport, mtu = pair.network.transport, pair.found and pair.found.mtu
        if isinstance(transport, Roce) and mtu and mtu != pair.expected.mtu and roce_mtu(mtu) < transport.mtu:
            note("mtu", pair, "transport.mtu", roce_mtu(mtu))
        if pair.device in balancing:
            note("balancing", pair, "load_balancing", balancing[pair.device])
    yield from variants.values()


def _of_hosts(roce: Roce, hosts: Sequence[Host], findings: Sequence[DeviceFinding]) -> Iterator[Variant]:
    files, key = {host.file for host in hosts}, "networks.backend.transport"
    if lossy := [each.device for each in findings if each.file in files and each.topic == "dscp"]:
        yield Variant(
            "dscp",
            list(dict.fromkeys(lossy)),
            keys={f"{key}.pfc": False, f"{key}.ecn": False},
            assuming="as if every host sent it",
        )
    mtus = {host.name: roce_mtu(min(host.config.mtu).value) for host in hosts if host.config.mtu}
    if small := {name: mtu for name, mtu in mtus.items() if mtu < roce.mtu}:
        yield Variant("mtu", list(small), keys={f"{key}.mtu": min(small.values())}, assuming=_ASSUMING["mtu"])


def joined(setting: Topic | Literal["all"], variants: list[Variant]) -> Variant:
    keys = {key: value for each in variants for key, value in each.keys.items()}
    failures = [failure for each in variants for failure in each.failures]
    if any("pfc" in key for key in keys):  # Traffic in a lossy queue meets no port's PFC or ECN.
        failures = [failure for failure in failures if failure["kind"] != "misconfigured"]
    devices = list(dict.fromkeys(name for each in variants for name in each.devices))
    assuming = ", and ".join(dict.fromkeys(each.assuming for each in variants if each.assuming))
    return Variant(setting, devices, failures, keys, assuming or None)
