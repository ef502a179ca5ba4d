"""The commands of iproute2's `dcb`, and of `lldptool`."""

import re
from collections.abc import Iterator
from typing import Any

from railwright.devices.audit.hosts.state import HostState
from railwright.devices.audit.hosts.values import is_on, number, numbers, options
from railwright.devices.lines import Status

_DSCP_SELECTOR = 5
_DSCP_NAMES = (
    {"default": 0, "EF": 46}
    | {f"CS{level}": 8 * level for level in range(1, 8)}
    | {f"AF{level}{drop}": 8 * level + 2 * drop for level in range(1, 5) for drop in range(1, 4)}
)
OTHER_SELECTORS = ("default-prio", "ethtype-prio", "stream-port-prio", "dgram-port-prio", "port-prio", "pcp-prio")
SCHEDULING = ("ets-cap", "cbs", "tc-bw", "pg-bw", "tc-tsa", "prio-tc", "reco-tc-bw", "reco-tc-tsa", "reco-prio-tc")
JSON_KEYS = ("prio_pfc", "dscp_prio")
_PARAMETERS = {
    "pfc": ("prio-pfc", "delay", "macsec-bypass"),
    "app": ("dscp-prio", *OTHER_SELECTORS),
    "ets": ("willing", *SCHEDULING),
    "buffer": ("prio-buffer", "buffer-size"),
}


def dcb(state: HostState, words: list[str]) -> Status:
    table, action, dev, nic, *rest = (word for word in words if not word.startswith("-"))
    if dev != "dev":
        raise ValueError
    state.asked.append(nic)
    state.uses("dcb", nic)
    if action == "show" or (table, action, rest) == ("dcbx", "set", ["host", "ieee"]):
        return "harmless"
    if (table, action) == ("app", "flush"):
        if not rest or "dscp-prio" in rest:
            state.clear_dscp(nic)
        return "modelled"
    if table not in _PARAMETERS or action not in (("add", "del", "replace") if table == "app" else ("set",)):
        raise ValueError
    status: Status = "harmless"
    for name, values in _parameters(rest, _PARAMETERS[table]):
        if name == "prio-pfc":
            state.change_pfc(nic, pfc_flags(values))
            status = "modelled"
        elif name == "dscp-prio":
            for dscp, priority in dscp_entries(values):
                if action == "del":
                    state.unmap_dscp(nic, dscp, priority)
                else:
                    state.map_dscp(nic, [dscp], priority)
            status = "modelled"
    return status


def read_json(state: HostState, key: str, value: Any) -> Status:
    """A part of what `dcb -j` prints, which does not name its NIC."""
    nic = f"#{state.line}"
    try:
        state.uses("dcb", nic)
        if key == "prio_pfc":
            state.set_pfc(nic, (priority for priority, is_paused in zip(range(8), value, strict=True) if is_paused))
        else:
            for dscp, priority, *_ in value:
                state.map_dscp("", [number(str(dscp), 63)], number(str(priority), 7))
    except (TypeError, ValueError):
        return "not understood"
    return "modelled"


def _parameters(words: list[str], names: tuple[str, ...]) -> list[tuple[str, list[str]]]:
    found: list[tuple[str, list[str]]] = []
    for word in words:
        if word in names:
            found.append((word, []))
        elif found and re.fullmatch(r"\w+:\w+|[0-9]\w*|on|off", word):
            found[-1][1].append(word)
        else:
            raise ValueError
    return found


def pfc_flags(entries: list[str]) -> dict[int, bool]:
    flags: dict[int, bool] = {}
    for entry in entries:
        key, _, flag = entry.partition(":")
        flags |= dict.fromkeys(range(8) if key == "all" else [number(key, 7)], is_on(flag))
    return flags


def dscp_entries(entries: list[str]) -> Iterator[tuple[int, int]]:
    for entry in entries:
        key, _, priority = entry.partition(":")
        for dscp in range(64) if key == "all" else [_DSCP_NAMES[key] if key in _DSCP_NAMES else number(key, 63)]:
            yield dscp, number(priority, 7)


def set_app(state: HostState, nic: str, entry: str, *, deletes: bool) -> Status:
    """An entry of IEEE 802.1Qaz's application table, as `priority,selector,protocol`."""
    priority, selector, protocol = entry.split(",")
    if number(selector, 5) != _DSCP_SELECTOR:
        return "harmless"
    if deletes:
        state.unmap_dscp(nic, number(protocol, 63), number(priority, 7))
    else:
        state.map_dscp(nic, [number(protocol, 63)], number(priority, 7))
    return "modelled"


def lldptool(state: HostState, words: list[str]) -> Status:
    # Flags may be joined, as in -Ti.
    words = [part for word in words for part in ((word[:2], "-i") if re.fullmatch("-[TtLl]i", word) else (word,))]
    given = list(options(words, ("-T", "-t", "-L", "-l", "-S", "-n", "-c", "-d", "-a", "-R", "-r")))
    named = dict(given)
    nic, plain = named.get("-i", ""), [value for name, value in given if not name]
    state.asked.append(nic)
    state.uses("lldptool", nic)
    if "-T" not in named and "set-tlv" not in plain:
        return "harmless"
    status: Status = "harmless"
    for word in plain:
        tlv, (name, _, value) = named.get("-V", "").upper(), word.partition("=")
        if (tlv, name) == ("PFC", "enabled"):
            state.set_pfc(nic, numbers(value, 7))
            status = "modelled"
        elif (tlv, name) == ("APP", "app"):
            status = set_app(state, nic, value, deletes="-d" in named)
        elif name not in ("set-tlv", "enableTx", "delay", "tsa", "up2tc", "tcbw") and word != "willing=no":
            raise ValueError
    return status
