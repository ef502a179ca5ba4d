"""The values of a netplan file."""

from ipaddress import IPv4Interface
from typing import Any

from railwright.devices.audit.hosts.state import HostState
from railwright.devices.audit.hosts.values import number
from railwright.devices.lines import Status
from railwright.errors import Key

SECTIONS = ("ethernets", "bonds", "vlans", "bridges", "vrfs")
_HARMLESS = ("match", "set-name", "nameservers", "optional", "dhcp6", "accept-ra", "link-local", "renderer", "table")


def read_value(state: HostState, sections: dict[str, Any], key: Key, value: str) -> Status:
    """`key` leads to the value in `sections`, and begins with one of SECTIONS."""
    section, name, setting, *inner = map(str, key)
    interface = sections[section][key[1]]
    if setting == "addresses":
        # An address with options is the key of a mapping.
        address = inner[1] if len(inner) > 1 else value
        if ":" in address:
            return "harmless"
        state.add_address(name, IPv4Interface(address))
    elif setting == "mtu":
        state.set_mtu(name, number(value, 65535), listed=True)
    elif setting == "routing-policy":
        state.config.has_source_routing |= inner[-1:] == ["from"]
    elif (section, setting) == ("vrfs", "interfaces"):
        state.put("master", value, name)
    elif setting in _HARMLESS or (
        setting == "routes" and len(key) == 5 and _is_plain_route(interface[setting][key[3]])
    ):
        return "harmless"
    elif setting == "dhcp4" and (value in ("false", "no") or "mtu" not in interface):
        # An interface with the default MTU is taken to be for management.
        return "harmless"
    else:
        raise ValueError
    return "modelled"


def _is_plain_route(route: object) -> bool:
    """The default route, or one of source routing's tables."""
    if not isinstance(route, dict) or "type" in route:
        return False
    return "table" in route or route.get("to") in ("default", "0.0.0.0/0")
