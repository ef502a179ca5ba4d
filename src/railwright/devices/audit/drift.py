"""How running configs differ from a design.

Each is compared with the design's config as its own system writes it and reads it back. So what a system rounds, or
cannot express, is no difference.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from railwright.devices.audit.inventory import Switch
from railwright.devices.audit.verdicts import Topic, line_of, priorities_text
from railwright.devices.intended import intended_configs
from railwright.devices.model import DeviceConfig, Ecn, Port
from railwright.fabric.network import Fabric
from railwright.spec.design import Design
from railwright.units import format_bytes, format_metres, format_seconds, format_speed

ABSENT = "absent"


class Difference(NamedTuple):
    topic: Topic
    what: str
    found: str
    intended: str
    line: int
    ports: tuple[Port, ...] = ()
    """As they were found."""


@dataclass(frozen=True)
class Comparison:
    intended: DeviceConfig
    expected: DeviceConfig
    """The same, as the system writes it and reads it back."""
    differences: list[Difference]

    @cached_property
    def designed(self) -> dict[str, Port]:
        """The intended ports, by the names that the system gives them."""
        by_address = {port.address: port for port in self.intended.ports}
        return {port.name: by_address[port.address] for port in self.expected.ports if port.address in by_address}


@dataclass(frozen=True)
class Drift:
    intended: list[DeviceConfig]
    of_switch: dict[Switch, Comparison]
    """Those that the design has."""

    @property
    def priority(self) -> int:
        return self.intended[0].roce_priority or 0

    @property
    def unseen(self) -> list[str]:
        """The design's switches that no config was given for."""
        seen = {each.intended.hostname for each in self.of_switch.values()}
        return [each.hostname or "" for each in self.intended if each.hostname not in seen]


def find_drift(design: Design, fabric: Fabric, switches: Sequence[Switch]) -> Drift | None:
    """None if the design has no switch with a config."""
    configs = intended_configs(design, fabric)
    by_name, compared = {(each.hostname or "").lower(): each for each in configs}, {}
    for switch in switches:
        if intended := by_name.get(switch.name.lower()):
            with design.locating():
                written = switch.system.write(replace(intended, nos=switch.system.name), design.site)
            expected = switch.system.read(written.text, switch.file)
            found = [*_of_ports(switch.config, expected, intended), *_of_device(switch.config, expected)]
            compared[switch] = Comparison(intended, expected, found)
    return Drift(configs, compared) if configs else None


class _Aspect(NamedTuple):
    topic: Topic
    what: str
    field: str
    value: Callable[[Any], Hashable]
    text: Callable[[Any], str] = str

    def texts(self, found: object, expected: object) -> tuple[str, str]:
        return self.text(self.value(found)), self.text(self.value(expected))


def _port_aspects(intended: DeviceConfig) -> list[_Aspect]:
    def mapped(dscp: int | None) -> _Aspect:
        def priority(port: Port) -> int | str | None:
            return None if port.qos.dscp_priority is None else port.qos.dscp_priority.get(dscp or 0, "another")

        return _Aspect("dscp", f"the priority of DSCP {dscp}", "dscp_priority", priority)

    def on_off(value: bool) -> str:
        return "on" if value else "off"

    return [
        _Aspect("ports", "the speed", "speed_bps", lambda port: port.speed_bps, format_speed),
        _Aspect("ports", "FEC", "fec", lambda port: port.fec),
        _Aspect("mtu", "the MTU", "mtu", lambda port: port.mtu),
        _Aspect("routing", "the address", "address", lambda port: port.address or ABSENT),
        _Aspect("routing", "the VRF", "vrf", lambda port: port.vrf or "default"),
        _Aspect("pfc", "what PFC pauses", "lossless", lambda port: port.qos.lossless, priorities_text),
        _Aspect("pfc", "link-level pause", "global_pause", lambda port: port.qos.global_pause, on_off),
        _Aspect("pfc", "the pause threshold's alpha", "pause_alpha", lambda port: port.qos.pause_alpha, "{:g}".format),
        _Aspect("watchdog", "the PFC watchdog", "watchdog_s", lambda port: port.qos.watchdog_s, _watchdog_text),
        _Aspect("headroom", "headroom", "headroom_bytes", lambda port: port.qos.headroom_bytes, format_bytes),
        _Aspect("headroom", "the cable length", "cable_m", lambda port: port.cable_m, format_metres),
        _Aspect(
            "ecn", "the ECN range", "ecn", lambda port: port.qos.ecn.get(intended.roce_priority or 0, False), ecn_text
        ),
        _Aspect("dscp", "the trusted label", "trust", lambda port: port.qos.trust),
        mapped(intended.roce_dscp),
        mapped(intended.cnp_dscp),
    ]


def _of_ports(found: DeviceConfig, expected: DeviceConfig, intended: DeviceConfig) -> Iterator[Difference]:
    own, wanted = (
        {port.name: port for port in found.ports},
        {port.name: port for port in expected.ports if port.enabled},
    )
    if missing := tuple(port for name, port in wanted.items() if name not in own):
        yield Difference("ports", "the config", ABSENT, "a link there", 0, missing)
    if shut := tuple(own[name] for name in wanted if name in own and not own[name].enabled):
        yield Difference("ports", "the link", "shut down", "it up", shut[0].line_of("enabled"), shut)
    both = [own[name] for name in wanted if name in own and own[name].enabled]
    for aspect in _port_aspects(intended):
        groups: dict[Hashable, list[Port]] = {}
        for port in both:
            pair = aspect.value(port), aspect.value(wanted[port.name])
            if pair[0] != pair[1] and None not in pair:
                # Addresses differ from port to port, so one example stands for all.
                groups.setdefault(aspect.field == "address" or pair, []).append(port)
        for first, *others in groups.values():
            line = first.line_of(aspect.field) if hasattr(first, aspect.field) else line_of(first, aspect.field)
            texts = aspect.texts(first, wanted[first.name])
            yield Difference(aspect.topic, aspect.what, *texts, line, (first, *others))


def _of_device(found: DeviceConfig, expected: DeviceConfig) -> Iterator[Difference]:
    for aspect in _DEVICE_ASPECTS:
        pair = aspect.value(found), aspect.value(expected)
        if pair[0] != pair[1] and None not in pair:
            line = getattr(getattr(found, aspect.field), "line", found.line_of(aspect.field))
            yield Difference(aspect.topic, aspect.what, *aspect.texts(found, expected), line)
    for topic, what, items in _DEVICE_SETS:
        own, wanted = items(found), items(expected)
        if own is not None and wanted is not None:
            if extra := sorted(own.keys() - wanted.keys()):
                yield Difference(topic, f"{what} {_listed(extra)}", "present", "none such", own[extra[0]])
            if lacking := sorted(wanted.keys() - own.keys()):
                yield Difference(topic, f"{what} {_listed(lacking)}", ABSENT, "it", 0)


def _watchdog_text(timeout_s: float) -> str:
    return f"at {format_seconds(timeout_s)}" if timeout_s else "off"


def ecn_text(ecn: Ecn | bool) -> str:
    if not isinstance(ecn, Ecn):
        return "off"
    units: dict[str, Callable[[float], str]] = {"bytes": format_bytes, "seconds": format_seconds}
    size = units.get(ecn.unit, lambda value: f"{value:g} {ecn.unit}")
    span = " to ".join("an unknown depth" if value is None else size(value) for value in (ecn.kmin, ecn.kmax))
    return span + ("" if ecn.pmax is None else f" at up to {ecn.pmax * 100:g}%")


def _listed(items: list[str]) -> str:
    return items[0] + (f" (and {len(items) - 1} more)" if len(items) > 1 else "")


def _neighbours(config: DeviceConfig) -> dict[str, int]:
    neighbours = config.bgp.neighbours if config.bgp else ()
    return {f"{each.address or each.port} in AS {each.asn}": each.line for each in neighbours}


def _services(config: DeviceConfig) -> dict[str, int] | None:
    plane = config.management
    return {f"{each.name} on port {each.port}": each.line for each in plane.services} if plane else None


_DEVICE_ASPECTS = [
    _Aspect("balancing", "load balancing", "balancing", lambda config: config.balancing),
    _Aspect("routing", "the AS number", "bgp", lambda config: config.bgp.asn if config.bgp else ABSENT),
    _Aspect("routing", "the most ECMP paths", "bgp", lambda config: config.bgp and config.bgp.max_paths),
]
_DEVICE_SETS: list[tuple[Topic, str, Callable[[DeviceConfig], dict[str, int] | None]]] = [
    ("routing", "the BGP neighbour", _neighbours),
    ("routing", "the tenant", lambda config: {f"{each.vrf} with VNI {each.vni}": each.line for each in config.tenants}),
    ("management", "the service", _services),
]
