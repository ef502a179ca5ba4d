"""How each audited port treats RoCE, where that is not as designed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from railwright.devices.audit.drift import Drift
from railwright.devices.audit.verdicts import Topic
from railwright.devices.intended import routed_networks
from railwright.devices.model import DeviceConfig, Ecn, Port, Qos
from railwright.devices.names import switch_names
from railwright.devices.panels import Panels
from railwright.fabric.network import Fabric, Network
from railwright.fabric.transports import Roce
from railwright.fabric.transports.knobs import LARGEST_QUEUE_BYTES
from railwright.spec.design import Design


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
    far_end: Port | None
    """As found, if it was audited too."""

    @property
    def switch(self) -> str:
        return self.network.graph.name(int(self.network.graph.link_src[self.link]))

    @property
    def towards(self) -> str:
        return self.network.graph.name(int(self.network.graph.link_dst[self.link]))


def port_pairs(design: Design, fabric: Fabric, drift: Drift) -> Iterator[PortPair]:
    """Of the switches that differ from the design."""
    audited = {each.intended.hostname: (switch, each) for switch, each in drift.of_switch.items()}
    for network in routed_networks(fabric):
        panels, rows, found_on = Panels(network), [], {}
        for node, name in enumerate(switch_names(design.site, network), network.graph.hosts):
            if name in audited and audited[name][1].differences:
                switch, comparison = audited[name]
                links = dict(zip((port.name for port in comparison.intended.ports), panels.links_of(node), strict=True))
                own = {port.name: port for port in switch.config.ports}
                for expected in comparison.expected.ports:
                    if intended := comparison.designed.get(expected.name):
                        found_on[links[intended.name]] = own.get(expected.name)
                        rows.append(
                            (switch.name, network, links[intended.name], comparison.intended, intended, expected)
                        )
        yield from (PortPair(*row, found_on[row[2]], found_on.get(row[2] ^ 1)) for row in rows)


def own_settings(pair: PortPair) -> dict[Topic, dict[str, Any]]:
    """By the kind of difference, the keys of a `misconfigured` failure."""
    transport = pair.network.transport
    if not (pair.found and pair.found.enabled and isinstance(transport, Roce)):
        return {}
    found, expected, designed = pair.found.qos, pair.expected.qos, transport.priority
    priority = _priority(found, pair.config)
    far_priority = _priority(pair.far_end.qos, pair.config) if pair.far_end else designed
    moved = priority != _priority(expected, pair.config)
    settings: dict[Topic, dict[str, Any]] = {topic: {} for topic in ("dscp", "pfc", "ecn", "watchdog", "headroom")}

    ecn = found.ecn.get(priority) if priority is not None else None
    if ecn != expected.ecn.get(designed):
        settings["dscp" if moved else "ecn"]["ecn"] = _thresholds(
            ecn, expected.ecn.get(designed), pair.intended.qos.ecn.get(designed)
        )
    if transport.pfc:
        if moved or (found.lossless, found.global_pause) != (expected.lossless, expected.global_pause):
            # The engine keeps RoCE on the design's priority, so that stands for whichever the two ends agree on.
            pauses = priority in found.lossless and priority == far_priority
            lossless = sorted(found.lossless - {priority, designed} | ({designed} if pauses else set()))
            settings["dscp" if moved else "pfc"]["pfc"] = (
                "port" if found.global_pause and not pauses else lossless or False
            )
        if found.pause_alpha not in (None, expected.pause_alpha):
            settings["pfc"]["alpha"] = min(found.pause_alpha or 2**-10, 128)
        if found.lossless and found.watchdog_s not in (None, expected.watchdog_s):
            settings["watchdog"]["watchdog"] = min(max(found.watchdog_s, 1e-5), 100) if found.watchdog_s else False
        if found.headroom_bytes not in (None, expected.headroom_bytes):
            settings["headroom"]["headroom"] = min(found.headroom_bytes or 0, LARGEST_QUEUE_BYTES)
    known = {
        topic: {key: value for key, value in keys.items() if value is not None} for topic, keys in settings.items()
    }
    return {topic: keys for topic, keys in known.items() if keys}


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
