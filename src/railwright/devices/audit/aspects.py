"""The settings of a port that are compared with the design: how each is read, said and restored."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from railwright.devices.audit.verdicts import Topic, dscp_line, ecn_line, line_of, priorities_text
from railwright.devices.model import DeviceConfig, Ecn, Port
from railwright.devices.remedies import MapDscp, Remedy, SetEcn, SetHeadroom, SetLossless, SetMtu, SetWatchdog
from railwright.units import format_bytes, format_metres, format_seconds, format_speed

_TRUSTED = {"dscp": "by DSCP", "cos": "by CoS", "none": "off"}


class Restoring(NamedTuple):
    """Ports that differ alike, and what the most demanding of them should be."""

    ports: tuple[Port, ...]
    intended: Port
    expected: Port


class Aspect(NamedTuple):
    topic: Topic
    what: str
    value: Callable[[Port], Hashable]
    """None if the config does not show it."""
    line: Callable[[Port], int]
    text: Callable[[Any], str] = str
    remedy: Callable[[Restoring], Remedy | None] = lambda restoring: None
    is_own: bool = False
    """Each port has another value, so one example stands for all that differ."""
    may_be_automatic: bool = False
    """Where the export sets none, any that the config sets is a difference."""


def port_aspects(design: DeviceConfig) -> list[Aspect]:
    priority = design.roce_priority or 0
    return [
        _of_link("ports", "the speed", "speed_bps", format_speed),
        _of_link("ports", "FEC", "fec"),
        _of_link("mtu", "the MTU", "mtu")._replace(remedy=_restore_mtu),
        _of_link("routing", "the address", "address")._replace(value=lambda port: port.address or "none", is_own=True),
        _of_link("routing", "the VRF", "vrf")._replace(value=lambda port: port.vrf or "default"),
        _of_link("headroom", "the cable length", "cable_m", format_metres)._replace(remedy=_restore_headroom),
        _of_qos("pfc", "PFC", "lossless", _pfc_text)._replace(remedy=_restore_pfc),
        _of_qos("pfc", "link-level pause", "global_pause", _on_or_off)._replace(remedy=_restore_pfc),
        _of_qos("pfc", "the pause threshold's alpha", "pause_alpha", "{:g}".format),
        _of_qos("watchdog", "the PFC watchdog", "watchdog_s", _watchdog_text)._replace(remedy=_restore_watchdog),
        _of_qos("headroom", "headroom", "headroom_bytes", format_bytes)._replace(
            remedy=_restore_headroom, may_be_automatic=True
        ),
        _marking(priority),
        _of_qos("dscp", "classification", "trust", _TRUSTED.__getitem__)._replace(
            remedy=_mapping(design.roce_dscp or 0, priority).remedy
        ),
        _mapping(design.roce_dscp or 0, priority),
        _mapping(design.cnp_dscp or 0, design.cnp_priority or 0),
    ]


def _of_link(topic: Topic, what: str, field: str, text: Callable[[Any], str] = str) -> Aspect:
    return Aspect(topic, what, lambda port: getattr(port, field), lambda port: port.line_of(field), text)


def _of_qos(topic: Topic, what: str, field: str, text: Callable[[Any], str]) -> Aspect:
    return Aspect(topic, what, lambda port: getattr(port.qos, field), lambda port: line_of(port, field), text)


def _marking(priority: int) -> Aspect:
    def restore(each: Restoring) -> Remedy | None:
        ecn = each.expected.qos.ecn.get(priority)
        return SetEcn(each.ports, priority, ecn) if ecn else None

    def value(port: Port) -> Ecn | bool:
        return port.qos.ecn.get(priority, False)

    return Aspect("ecn", "ECN", value, lambda port: ecn_line(port, priority), _ecn_text, restore)


def _mapping(dscp: int, priority: int) -> Aspect:
    def value(port: Port) -> str | None:
        if (mapped := port.qos.dscp_priority) is None:
            return None
        return f"in priority {mapped[dscp]}" if dscp in mapped else "in a lossy queue"

    def restore(each: Restoring) -> Remedy:
        return MapDscp(each.ports, dscp, priority)

    return Aspect("dscp", f"DSCP {dscp}", value, lambda port: dscp_line(port, dscp), str, restore)


def _restore_mtu(each: Restoring) -> Remedy | None:
    return SetMtu(each.ports, each.expected.mtu) if each.expected.mtu else None


def _restore_pfc(each: Restoring) -> Remedy | None:
    return None if each.expected.qos.global_pause else SetLossless(each.ports, each.expected.qos.lossless)


def _restore_watchdog(each: Restoring) -> Remedy | None:
    timeout_s = each.expected.qos.watchdog_s
    return SetWatchdog(each.ports, timeout_s) if timeout_s else None


def _restore_headroom(each: Restoring) -> Remedy | None:
    size = each.expected.qos.headroom_bytes or each.intended.qos.headroom_bytes
    return SetHeadroom(each.ports, size, each.expected.cable_m or each.intended.cable_m or 0) if size else None


def _on_or_off(value: bool) -> str:
    return "on" if value else "off"


def _pfc_text(lossless: frozenset[int]) -> str:
    return f"on for {priorities_text(lossless)}" if lossless else "off"


def _watchdog_text(timeout_s: float) -> str:
    return f"set to {format_seconds(timeout_s)}" if timeout_s else "off"


def _ecn_text(ecn: Ecn | bool) -> str:
    if not isinstance(ecn, Ecn):
        return "off"
    units: dict[str, Callable[[float], str]] = {"bytes": format_bytes, "seconds": format_seconds}
    size = units.get(ecn.unit, lambda value: f"{value:g} {ecn.unit}")
    span = " to ".join("an unknown depth" if value is None else size(value) for value in (ecn.kmin, ecn.kmax))
    return f"from {span}" + ("" if ecn.pmax is None else f" at up to {ecn.pmax * 100:g}%")
