"""How each audited port treats RoCE, where that is not as designed."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

from railwright.design.design import Design
from railwright.devices.audit.drift import Comparison, Drift
from railwright.devices.audit.inventory import Switch
from railwright.devices.audit.verdicts import Topic
from railwright.devices.intended import routed_networks
from railwright.devices.model import DeviceConfig, Ecn, Port, Qos
from railwright.devices.names import switch_names
from railwright.devices.panels import Panels
from railwright.fabric.network import Fabric, Network
from railwright.fabric.transports import Roce
from railwright.fabric.transports.knobs import LARGEST_QUEUE_BYTES


@dataclass(frozen=True)
class PortPair:
    device: str
    """As the audit names it."""
    network: Network
    link: int
    config: DeviceConfig
    """The intended one."""
    intended: Port
    expected: Port
    found: Port | None
    far_end: Port | None = None
    """As found, if its switch differs from the design too."""

    @property
    def switch(self) -> str:
        return self.network.graph.name(int(self.network.graph.link_src[self.link]))

    @property
    def towards(self) -> str:
        return self.network.graph.name(int(self.network.graph.link_dst[self.link]))


def port_pairs(design: Design, fabric: Fabric, drift: Drift, also: Collection[str]) -> Iterator[PortPair]:
    """Of the switches that differ from the design, and those `also` named."""
    compared = drift.of_switch.items()
    differing = {each.intended.hostname: (own, each) for own, each in compared if each.differences or own.name in also}
    for network in routed_networks(fabric):
        panels, of_link = Panels(network), dict[int, PortPair]()
        for node, name in enumerate(switch_names(design.site, network), network.graph.hosts):
            if name in differing:
                pairs = _of_switch(*differing[name], network, panels.links_of(node))
                of_link |= {pair.link: pair for pair in pairs}
        for link, pair in of_link.items():
            back = of_link.get(link ^ 1)
            yield replace(pair, far_end=back.found) if back else pair


def _of_switch(switch: Switch, comparison: Comparison, network: Network, links: list[int]) -> Iterator[PortPair]:
    link_of = {port.name: link for port, link in zip(comparison.intended.ports, links, strict=True)}
    found = {port.name: port for port in switch.config.ports}
    for expected in comparison.expected.ports:
        if intended := comparison.designed.get(expected.name):
            link = link_of[intended.name]
            yield PortPair(
                switch.name, network, link, comparison.intended, intended, expected, found.get(expected.name)
            )


def own_settings(pair: PortPair) -> dict[Topic, dict[str, Any]]:
    """By the kind of difference, the keys of a `misconfigured` failure."""
    settings: dict[Topic, dict[str, Any]] = {}
    transport = pair.network.transport
    if pair.found and pair.found.enabled and isinstance(transport, Roce):
        for topic, key, value in _changed_settings(pair, pair.found.qos, transport):
            if value is not None:
                settings.setdefault(topic, {})[key] = value
    return settings


def _changed_settings(pair: PortPair, found: Qos, transport: Roce) -> Iterator[tuple[Topic, str, Any]]:
    expected, designed = pair.expected.qos, transport.priority
    priority = _priority(found, pair.config)
    moved = priority != _priority(expected, pair.config)
    repaused = (found.lossless, found.global_pause) != (expected.lossless, expected.global_pause)
    pause_topic: Topic = "pfc" if repaused else "dscp"

    ecn = None if priority is None else found.ecn.get(priority)
    if ecn != expected.ecn.get(designed):
        thresholds = _thresholds(ecn, expected.ecn.get(designed), pair.intended.qos.ecn.get(designed))
        yield pause_topic if moved else "ecn", "ecn", thresholds
    if not transport.pfc:
        return
    if moved or repaused:
        yield pause_topic, "pfc", _paused(pair, found, designed)
    if found.pause_alpha not in (None, expected.pause_alpha):
        yield "pfc", "alpha", min(found.pause_alpha or 2**-10, 128)
    if found.lossless and found.watchdog_s not in (None, expected.watchdog_s):
        yield "watchdog", "watchdog", min(max(found.watchdog_s, 1e-5), 100) if found.watchdog_s else False
    if found.headroom_bytes not in (None, expected.headroom_bytes):
        yield "headroom", "headroom", min(found.headroom_bytes or 0, LARGEST_QUEUE_BYTES)


def _paused(pair: PortPair, found: Qos, designed: int) -> list[int] | str | bool:
    """The engine keeps RoCE on the design's priority, so that stands for whichever the two ends agree on."""
    priority = _priority(found, pair.config)
    far_priority = _priority(pair.far_end.qos, pair.config) if pair.far_end else designed
    others = found.lossless - {priority, designed}
    if priority in found.lossless and priority == far_priority:
        return sorted({designed, *others})
    return "port" if found.global_pause else sorted(others) or False


def _priority(qos: Qos, config: DeviceConfig) -> int | None:
    """Of RoCE. None for a lossy queue that the config does not number."""
    if qos.trust in ("cos", "none"):
        return 0
    return config.roce_priority if qos.dscp_priority is None else qos.dscp_priority.get(config.roce_dscp or 0)


def _thresholds(found: Ecn | None, expected: Ecn | None, intended: Ecn | None) -> dict[str, float] | bool | None:
    """In bytes, or None if they cannot be told. Another unit is scaled as the design's thresholds are in it."""
    if found is None:
        return False
    scale = 1.0
    if found.unit != "bytes":
        if not (expected and intended and expected.unit == found.unit and expected.kmax and intended.kmax):
            return None
        scale = intended.kmax / expected.kmax
    if found.kmin is None or found.kmax is None:
        return None
    kmin, kmax = sorted(min(round(size * scale), LARGEST_QUEUE_BYTES) for size in (found.kmin, found.kmax))
    pmax = next((each.pmax for each in (found, intended) if each and each.pmax is not None), 1.0)
    return {"kmin": kmin, "kmax": kmax, "pmax": min(pmax, 1)}
