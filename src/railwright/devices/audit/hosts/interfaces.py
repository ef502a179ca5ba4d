"""The commands that set up Linux's interfaces: `ip`, `ifconfig` and `ethtool`."""

import re
from ipaddress import IPv4Interface

from railwright.devices.audit.hosts.state import HostState
from railwright.devices.audit.hosts.values import is_on, number
from railwright.devices.lines import Status

_QUERY = re.compile(r"sh(?:ow?)?|l(?:s|ist)?|get")
_ETHTOOL_HARMLESS = re.compile(
    r"-[aicCgGkKlLmSxXT]|--(?:show-\w+|driver|statistics|set-ring|set-channels|coalesce|offload|features)"
)


def ip(state: HostState, words: list[str]) -> Status:
    if {"-n", "-netns", "-b", "-batch"} & set(words):
        raise ValueError
    table, *rest = (word for word in words if not word.startswith("-"))
    if not rest or _QUERY.fullmatch(rest[0]) or "-6" in words or (rest == ["s"]):
        return "harmless"
    action, *rest = rest
    if "address".startswith(table):
        return _address(state, action, rest)
    if "link".startswith(table) and "set".startswith(action):
        return _link(state, rest)
    if "route".startswith(table) and action in ("add", "replace", "append") and "via" in rest and "src" in rest:
        # The route of one NIC's own address, which goes with source routing.
        state.config.tunes_tcp |= "congctl" in rest
        return "modelled"
    if "route".startswith(table) and action in ("add", "replace", "flush") and "table" in rest:
        if not {"blackhole", "unreachable", "prohibit", "main"} & set(rest):
            return "harmless"
    elif table in ("ru", "rul", "rule") and action in ("add", "del", "delete") and {"table", "lookup"} & set(rest):
        state.config.has_source_routing |= action == "add" and "from" in rest and "all" not in rest
        return "modelled"
    raise ValueError


def _address(state: HostState, action: str, words: list[str]) -> Status:
    if "dev" not in words[:-1]:
        if action == "flush" and len(words) == 1:
            words = ["dev", *words]
        else:
            raise ValueError
    at = words.index("dev")
    nic, others = words[at + 1], [word for word in words[:at] + words[at + 2 :] if word != "local"]
    if action == "flush":
        state.remove_address(nic, None)
    elif others and ":" in others[0]:
        return "harmless"
    elif others and "delete".startswith(action):
        state.remove_address(nic, IPv4Interface(others[0]))
    elif others and action in ("a", "add", "replace", "change") and "$" not in nic:
        state.add_address(nic, IPv4Interface(others[0]))
    else:
        raise ValueError
    return "modelled"


def _link(state: HostState, words: list[str]) -> Status:
    named: dict[str, str] = {}
    rest = iter(words)
    for word in rest:
        if word in ("dev", "mtu", "master", "vrf", "txqueuelen", "txqlen", "alias"):
            named[word] = next(rest, "")
        elif word != "up":
            named["unknown" if "dev" in named or word == "down" else "dev"] = word
    nic = named.get("dev", "")
    if "mtu" in named:
        state.set_mtu(nic, number(named["mtu"], 65535))
    if master := named.get("master") or named.get("vrf"):
        state.put("master", nic, master)
    if "unknown" in named or not nic:
        raise ValueError
    return "modelled" if master or "mtu" in named else "harmless"


def ifconfig(state: HostState, words: list[str]) -> Status:
    if len(words) < 2:
        return "harmless"
    nic, named = words[0], {}
    rest = iter(words[1:])
    for word in rest:
        if word in ("mtu", "netmask", "broadcast", "txqueuelen"):
            named[word] = next(rest, "")
        elif word not in ("up", "inet"):
            named["unknown" if "address" in named else "address"] = word
    if "mtu" in named:
        state.set_mtu(nic, number(named["mtu"], 65535))
    if "address" in named:
        address = named["address"] if "/" in named["address"] else f"{named['address']}/{named.get('netmask')}"
        interface = IPv4Interface(address)
        state.remove_address(nic, None)
        state.add_address(nic.partition(":")[0], interface)
    if "unknown" in named:
        raise ValueError
    return "modelled"


def ethtool(state: HostState, words: list[str]) -> Status:
    if len(words) < 2 or _ETHTOOL_HARMLESS.fullmatch(words[0]):
        state.asked += words[1:2]
        return "harmless"
    if words[0] not in ("-A", "--pause"):
        raise ValueError
    for name, value in zip(words[2::2], words[3::2], strict=True):
        if name not in ("rx", "tx", "autoneg"):
            raise ValueError
        if name != "autoneg":
            state.put("global_pause", (words[1], name), is_on(value) or None)
    return "modelled"
