"""What the tools print of a NIC's state, line by line."""

import re
from collections.abc import Callable
from ipaddress import IPv4Interface

from railwright.devices.audit.hosts.dcb import OTHER_SELECTORS, SCHEDULING, dscp_entries, pfc_flags
from railwright.devices.audit.hosts.model import Gid, Tool
from railwright.devices.audit.hosts.state import HostState
from railwright.devices.audit.hosts.values import is_on, number, numbers
from railwright.devices.lines import Status

_HARMLESS = re.compile(
    # mlnx_qos
    r"dscp2prio mapping:|default priority:|Receive buffer size \(bytes\): [\w,= ]+|Cable len: \d+|PFC configuration:"
    r"|priority 0 1 2 3 4 5 6 7|buffer(?: \d){8}|tc: \d ratelimit: unlimited, tsa: \w+(?:, bw: \d+%)?|priority: \d"
    # show_gids
    r"|DEV PORT INDEX GID IPv4 VER DEV|[- ]+|n_gids_found=\d+"
    # dcb
    rf"|(?:pfc-cap|willing|requests|indications|{'|'.join((*SCHEDULING, *OTHER_SELECTORS))}) [\w: -]*"
    # lldptool, bnxtqos and niccli
    r"|IEEE 8021QAZ [\w ]+ TLV:?|(?:PRIO_MAP|TC Bandwidth|TSA_MAP|Willing|CBS|MAX_TCS|MACsec Bypass Capable"
    r"|PFC capable traffic classes|Sel|UDP or DCCP|Ethertype): [\w:% ]+|(?i:APP)#\d+:|TC Rate Limit:(?: (?:100|0)%)+"
    # nicctl
    r"|NIC : .*|DSCP bitmap : .*|PFC priority bitmap : \w+|DSCP-to-(?:priority|purpose) :.*|Scheduling ?:?"
    r"|Priority Scheduling Bandwidth Rate-limit|Type \(in %age\) \(in Gbps\)|\d (?:DWRR|strict) \S+ \S+|PFC :"
    # ip and ethtool
    r"|(?:link/\w+|inet6|valid_lft|altname) .*|link/none|Autonegotiate: \w+|[RT]X negotiated: \w+"
    r"|\S+ (?:UP|DOWN|UNKNOWN)(?: [0-9a-f:]+/\d+)*"
)


class Outputs:
    """A printout does not name its NIC, which is the next that the command before it named."""

    def __init__(self, state: HostState) -> None:
        self._state = state
        self._nic = ""
        self._seen: set[str] = set()
        """The parts of the NIC's state that were printed. One that comes again begins another NIC's."""
        self._app_priority = ""
        self._has_map = False
        self._interface = ""
        self._is_down = False

    def next_command(self) -> None:
        self._nic = ""

    def read(self, line: str) -> Status | None:
        """None if no tool prints such a line."""
        line = " ".join(line.split())
        for pattern, method in _READERS:
            if match := pattern.fullmatch(line):
                try:
                    method(self, *match.groups())
                except ValueError:
                    return "not understood"
                return "modelled"
        return "harmless" if _HARMLESS.fullmatch(line) else None

    def subject(self) -> str:
        """For comparing lines: a name that another capture of the same host has too."""
        return self._interface or ("" if self._nic.startswith("#") else self._nic)

    def _part(self, name: str, tool: Tool | None) -> str:
        state = self._state
        if not self._nic or name in self._seen:
            self._nic = state.asked.pop(0) if state.asked else f"#{state.line}"
            self._seen, self._has_map = set(), False
        self._interface = ""
        if name:
            self._seen.add(name)
        if tool:
            state.uses(tool, self._nic)
        return self._nic

    def _map(self, tool: Tool, dscps: list[int], priority: int) -> None:
        """A printed table is whole."""
        nic = self._part("", tool)
        if not self._has_map:
            self._state.clear_dscp(nic)
            self._has_map = True
        self._state.map_dscp(nic, dscps, priority)

    def _dcbx(self) -> None:
        self._part("dcbx", "mlnx_qos")

    def _trust(self, trust: str) -> None:
        self._state.put("trust", self._part("trust", "mlnx_qos"), trust)

    def _mlnx_map(self, priority: str, dscps: str) -> None:
        self._map("mlnx_qos", numbers(dscps, 63), number(priority, 7))

    def _mlnx_pfc(self, flags: str) -> None:
        paused = [priority for priority, flag in enumerate(flags.split()) if flag == "1"]
        self._state.set_pfc(self._part("pfc", "mlnx_qos"), paused)

    def _gid(self, device: str, index: str, first_group: str, version: str, nic: str | None) -> None:
        # An InfiniBand port's GIDs have no interface.
        if nic:
            gid = Gid(device, number(index, 65535), int(version), first_group == "fe80", self._state.line)
            self._state.config.gids.append(gid)
            self._state.names_device(device)
            self._state.has_roce(nic)

    def _dcb_pfc(self, entries: str) -> None:
        self._state.change_pfc(self._part("pfc", "dcb"), pfc_flags(entries.split()))

    def _dcb_map(self, entries: str) -> None:
        self._part("map", "dcb")
        for dscp, priority in dscp_entries(entries.split()):
            self._map("dcb", [dscp], priority)

    def _tlv_tool(self) -> Tool:
        """Three tools print alike."""
        last = next(reversed(self._state.config.tools.values()), None)
        return last if last in ("lldptool", "bnxtqos", "niccli", "niccli qos") else "dcb"

    def _tlv_pfc(self, priorities: str) -> None:
        self._state.set_pfc(self._part("pfc", self._tlv_tool()), numbers(priorities, 7))

    def _tlv_priority(self, priority: str) -> None:
        self._app_priority = priority

    def _tlv_dscp(self, dscp: str) -> None:
        self._map(self._tlv_tool(), [number(dscp, 63)], number(self._app_priority, 7))

    def _pollara_port(self, port: str) -> None:
        self._state.asked, self._nic = [port], ""

    def _pollara_trust(self, trust: str) -> None:
        self._state.put("trust", self._part("trust", "nicctl"), trust.lower())

    def _pollara_map(self, dscps: str, priority: str) -> None:
        self._map("nicctl", numbers(dscps, 63), number(priority, 7))

    def _pollara_pfc(self, priorities: str) -> None:
        self._state.set_pfc(self._part("pfc", "nicctl"), numbers(priorities, 7))

    def _forced_class(self, value: str) -> None:
        self._state.put("forced_class", self._state.line, number(value, 255))

    def _pause_of(self, nic: str) -> None:
        self._interface = nic

    def _pause(self, direction: str, flag: str) -> None:
        self._state.put("global_pause", (self._interface, direction.lower()), is_on(flag) or None)

    def _link(self, name: str, flags: str, mtu: str, rest: str) -> None:
        self._interface = name.partition("@")[0]
        self._is_down = "UP" not in flags.split(",") or "NO-CARRIER" in flags
        if not self._is_down:
            self._state.set_mtu(self._interface, number(mtu, 65536), listed=True)
        if master := re.search(r"\bmaster (\S+)", rest):
            self._state.put("master", self._interface, master[1])

    def _inet(self, address: str) -> None:
        if not self._interface:
            raise ValueError
        if not self._is_down:
            self._state.add_address(self._interface, IPv4Interface(address))

    def _brief(self, name: str, addresses: str) -> None:
        for address in addresses.split():
            if ":" not in address:
                self._state.add_address(name.partition("@")[0], IPv4Interface(address))


_PATTERNS: dict[str, Callable[..., None]] = {
    r"DCBX mode: (?:OS|Firmware) controlled": Outputs._dcbx,
    r"Priority trust state: (dscp|pcp)": Outputs._trust,
    r"prio:(\d) dscp:([\d,]*)": Outputs._mlnx_map,
    r"enabled((?: [01]){8})": Outputs._mlnx_pfc,
    r"(\S+) \d+ (\d+) ([0-9a-f]{4})(?::[0-9a-f]{4}){7}(?: [\d.]+)? v([12])(?: (\S+))?": Outputs._gid,
    r"prio-pfc (.*)": Outputs._dcb_pfc,
    r"dscp-prio (.*)": Outputs._dcb_map,
    r"PFC enabled: ?(.*)": Outputs._tlv_pfc,
    r"Priority: (\d)": Outputs._tlv_priority,
    r"DSCP: (\d+)": Outputs._tlv_dscp,
    r"Port : (\S+).*": Outputs._pollara_port,
    r"Classification type : (DSCP|PCP)": Outputs._pollara_trust,
    r"DSCP : ([\d, -]+) ==> priority : (\d)": Outputs._pollara_map,
    r"PFC no-drop priorities : ?(.*)": Outputs._pollara_pfc,
    r"Global tclass=(\d+)": Outputs._forced_class,
    r"Pause parameters for (\S+):": Outputs._pause_of,
    r"([RT]X): (on|off)": Outputs._pause,
    r"\d+: (\S+): <([A-Z_,-]*)> mtu (\d+)(.*)": Outputs._link,
    r"inet ([\d.]+/\d+).*": Outputs._inet,
    r"(?:\d+: )?(\S+) (?:UP|UNKNOWN|inet) ([\d.]+/\d+(?: [\da-f:.]+/\d+)*)(?: [a-z]+ .*)?": Outputs._brief,
}
_READERS = [(re.compile(pattern), method) for pattern, method in _PATTERNS.items()]
