"""Turns the differences from a design into changes of it that can be simulated."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from railwright.devices.audit.drift import Drift
from railwright.devices.audit.inventory import Host
from railwright.devices.audit.record import DeviceFinding
from railwright.devices.audit.rules.mtu import roce_mtu
from railwright.devices.audit.verdicts import Topic
from railwright.fabric.network import Fabric
from railwright.fabric.transports import Roce
from railwright.spec.design import Design
from railwright.study.auditing.ports import PortPair, own_settings, port_pairs

MOST_APART = 6
"""Up to this many differences are each run alone. More are run by their kind of setting."""


@dataclass
class Variant:
    setting: Topic | Literal["all"]
    devices: list[str]
    failures: list[dict[str, Any]] = field(default_factory=list)
    keys: dict[str, Any] = field(default_factory=dict)

    @property
    def needs_packets(self) -> bool:
        return any(each["kind"] == "misconfigured" for each in self.failures) or any("pfc" in key for key in self.keys)


def variants_of(
    design: Design, fabric: Fabric, drift: Drift, hosts: Sequence[Host], findings: Sequence[DeviceFinding]
) -> list[Variant]:
    pairs = list(port_pairs(design, fabric, drift))
    apart = [*_of_ports(pairs), *_of_links(pairs), *_of_whole_networks(pairs, drift)]
    if len(apart) > MOST_APART:
        topics = dict.fromkeys(each.setting for each in apart)
        apart = [_joined(topic, [each for each in apart if each.setting == topic]) for topic in topics]
    if isinstance(roce := fabric.backend.transport, Roce):
        apart += _of_hosts(roce, hosts, findings)
    return [*apart, _joined("all", apart)] if len(apart) > 1 else apart


def _of_ports(pairs: list[PortPair]) -> Iterator[Variant]:
    counts: dict[tuple[Topic, str], Counter[tuple[str, str, str, str]]] = {}
    for pair in pairs:
        for topic, settings in own_settings(pair).items():
            entry = pair.network.name, pair.switch, json.dumps(settings), pair.towards
            counts.setdefault((topic, pair.device), Counter())[entry] += 1
    for (topic, device), counted in counts.items():
        towards: dict[tuple[str, str, str, int], list[str]] = {}
        for (network, switch, text, far), count in counted.items():
            towards.setdefault((network, switch, text, count), []).append(far)
        failures = [
            {"kind": "misconfigured", "network": network, "switch": switch, "towards": ends, "count": count}
            | json.loads(text)
            for (network, switch, text, count), ends in towards.items()
        ]
        yield Variant(topic, [device], failures)


def _of_links(pairs: list[PortPair]) -> Iterator[Variant]:
    """A link that both its ends have shut or slowed counts once."""
    shares: dict[tuple[str, int], tuple[PortPair, float]] = {}
    for pair in pairs:
        found, expected = pair.found, pair.expected
        share = float(found is not None and found.enabled)
        if share and found and found.speed_bps and expected.speed_bps:
            share = found.speed_bps / expected.speed_bps
        if share < 1:
            shares.setdefault((pair.network.name, pair.link // 2), (pair, share))
    counts: dict[str, Counter[tuple[str, str, str, float]]] = {}
    for pair, share in shares.values():
        counts.setdefault(pair.device, Counter())[pair.network.name, pair.switch, pair.towards, share] += 1
    for device, counted in counts.items():
        failures: list[dict[str, Any]] = [
            {"network": network, "link": [switch, far], "count": count}
            | ({"kind": "link_degraded", "factor": max(share, 1e-3)} if share else {"kind": "link_down"})
            for (network, switch, far, share), count in counted.items()
        ]
        yield Variant("ports", [device], failures)


def _of_whole_networks(pairs: list[PortPair], drift: Drift) -> Iterator[Variant]:
    """The engines have one MTU and one load balancer for a network."""
    variants: dict[Topic, Variant] = {}

    def note(topic: Topic, pair: PortPair, key: str, value: Any) -> None:
        variant, key = variants.setdefault(topic, Variant(topic, [])), f"networks.{pair.network.name}.{key}"
        variant.keys[key] = min(value, variant.keys.get(key, value))
        variant.devices += [] if pair.device in variant.devices[-1:] else [pair.device]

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
    """As if every host had the setting."""
    files, key = {host.file for host in hosts}, "networks.backend.transport"
    if lossy := [each.device for each in findings if each.file in files and each.topic == "dscp"]:
        yield Variant("dscp", list(dict.fromkeys(lossy)), keys={f"{key}.pfc": False, f"{key}.ecn": False})
    mtus = {host.name: roce_mtu(min(host.config.mtu).value) for host in hosts if host.config.mtu}
    if small := {name: mtu for name, mtu in mtus.items() if mtu < roce.mtu}:
        yield Variant("mtu", list(small), keys={f"{key}.mtu": min(small.values())})


def _joined(setting: Topic | Literal["all"], variants: list[Variant]) -> Variant:
    keys = {key: value for each in variants for key, value in each.keys.items()}
    failures = [failure for each in variants for failure in each.failures]
    if any("pfc" in key for key in keys):  # Traffic in a lossy queue meets no port's PFC or ECN.
        failures = [failure for failure in failures if failure["kind"] != "misconfigured"]
    return Variant(setting, list(dict.fromkeys(name for each in variants for name in each.devices)), failures, keys)
