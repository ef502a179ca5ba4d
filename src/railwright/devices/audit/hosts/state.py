"""A host's settings while its file is read, each in force until a later one replaces it."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from ipaddress import IPv4Interface, IPv4Network
from typing import Any, NamedTuple

from railwright.devices.audit.hosts.model import Address, HostConfig, Queues, Setting, Tool, Vendor
from railwright.devices.lines import Line, Status

MOST_VALUES = 64
"""Of one setting in one file, which bounds the work on each."""
_VIRTUAL = re.compile(
    r"lo$|docker|br[-\d]|veth|virbr|cni|flannel|cali|cilium|lxc|kube|tun|tap|vxlan|wg|tailscale|usb|ib(?:\d|[ops]\d|P\d)"
)
"""Interfaces that carry no RoCE. Those of InfiniBand are among them."""
_VENDORS: dict[Tool, Vendor] = {
    "mlnx_qos": "NVIDIA",
    "bnxt_setupcc.sh": "Broadcom",
    "bnxtqos": "Broadcom",
    "niccli": "Broadcom",
    "niccli qos": "Broadcom",
    "bnxt_re": "Broadcom",
    "nicctl": "AMD",
}
_DRIVERS: dict[str, Vendor] = {"mlx5": "NVIDIA", "bnxt_re": "Broadcom"}


class _Entry(NamedTuple):
    value: Any
    line: int
    branch: tuple[int, ...]


@dataclass
class _Nic:
    mapped: dict[int, Setting[int]] = field(default_factory=dict)
    has_default_map: bool = False


class HostState:
    def __init__(self, text_size: int) -> None:
        self.config = HostConfig()
        self.lines: dict[tuple[str, str, int], Line] = {}
        self.line = 0
        """Of the statement being read."""
        self.context = ""
        self.machine = ""
        """A log or a script may visit several."""
        self.branch: tuple[int, ...] = ()
        self.depth = 0
        """Of scripts inside scripts, blocks and calls."""
        self.budget = 200_000 + 8 * text_size
        """The characters that loops, calls and variables may still add."""
        self.shell_variables: dict[str, str] = {}
        self.asked: list[str] = []
        """The NICs that the last command named, whose state may be printed next."""
        self.launch = 0
        """Counts programs started. A variable that one of them saw is not replaced by a later value."""
        self.follows_test = False
        self._branches = 0
        self._entries: dict[tuple[str, str, Hashable], list[_Entry]] = {}
        self._nics: dict[tuple[str, str], _Nic] = defaultdict(_Nic)
        self._roce_nics: set[str] = set()

    def note(self, text: str, status: Status) -> None:
        key = self.context, " ".join(text.split()), self.line
        if key not in self.lines or status == "not understood":
            self.lines[key] = Line(*key, status)

    @contextmanager
    def branching(self) -> Iterator[None]:
        self._branches += 1
        outer, self.branch = self.branch, (*self.branch, self._branches)
        yield
        self.branch = outer

    def put(self, name: str, subject: Hashable, value: object) -> None:
        """Gives a setting of a NIC or a job a value, or None for nothing to report.

        It replaces those of its own branch of the script and of branches inside it. Others may be the ones to hold.
        """
        key, depth = (name, self.machine, subject), len(self.branch)
        entries = [each for each in self._entries.get(key, ()) if each.branch[:depth] != self.branch]
        if len(entries) >= MOST_VALUES:
            raise ValueError
        self._entries[key] = [*entries, _Entry(value, self.line, self.branch)]

    def latest(self, name: str, subject: Hashable) -> Any:
        entries = self._entries.get((name, self.machine, subject))
        return entries[-1].value if entries else None

    def uses(self, tool: Tool, nic: str) -> None:
        self.config.tools[self.line] = tool
        self.has_roce(nic)
        if tool in _VENDORS:
            self.config.vendors.add(_VENDORS[tool])
        if tool == "mlnx_qos":
            self._nics[self.machine, nic].has_default_map = True

    def has_roce(self, nic: str) -> None:
        self._roce_nics.add(nic)

    def names_device(self, text: str) -> None:
        self.config.vendors.update(vendor for prefix, vendor in _DRIVERS.items() if prefix in text)

    def set_pfc(self, nic: str, priorities: Iterable[int]) -> None:
        self.put("lossless", nic, frozenset(priorities))
        self.put("unpaused", nic, None)

    def change_pfc(self, nic: str, flags: dict[int, bool]) -> None:
        """Leaves the other priorities as they are."""
        on = frozenset(priority for priority, flag in flags.items() if flag)
        before = self.latest("lossless", nic)
        off = (self.latest("unpaused", nic) or frozenset()) | (flags.keys() - on)
        if before is None and not on and len(off) < 8:
            self.put("unpaused", nic, frozenset(off))
        else:
            self.set_pfc(nic, (before or frozenset()) - flags.keys() | on)

    def map_dscp(self, nic: str, dscps: Iterable[int], priority: int) -> None:
        self._nics[self.machine, nic].mapped |= dict.fromkeys(dscps, Setting(priority, self.line))

    def unmap_dscp(self, nic: str, dscp: int, priority: int) -> None:
        """A value without an entry goes to priority 0."""
        known = self._nics[self.machine, nic].mapped.get(dscp)
        if known is None or known.value == priority:
            self.map_dscp(nic, [dscp], 0)

    def clear_dscp(self, nic: str) -> None:
        self.map_dscp(nic, range(64), 0)

    def set_mtu(self, nic: str, mtu: int, *, listed: bool = False) -> None:
        """`listed` if the file has all of the host's interfaces, whatever they are for."""
        if not _VIRTUAL.match(nic):
            self.put("listed_mtu" if listed else "mtu", nic, mtu)
            self.put("mtu" if listed else "listed_mtu", nic, None)

    def add_address(self, nic: str, address: IPv4Interface) -> None:
        if not (_VIRTUAL.match(nic) or address.is_link_local):
            self.config.has_addresses = True
            self.put("address", (nic, address), self.latest("flushes", nic) or 0)

    def remove_address(self, nic: str, address: IPv4Interface | None) -> None:
        """None removes all."""
        if address:
            self.put("address", (nic, address), None)
        else:
            self.put("flushes", nic, (self.latest("flushes", nic) or 0) + 1)

    def finish(self) -> HostConfig:
        config = self.config
        found: dict[str, dict[Any, int]] = defaultdict(dict)
        for (name, _, _), entries in self._entries.items():
            for value, line, branch in entries:
                if value is not None and name not in ("address", "flushes", "master"):
                    found[name].setdefault(value, line)
                    if branch:
                        config.conditional.add(line)
        found.pop("listed_mtu", None)
        found["mtu"] = dict(self._listed_mtus()) | found["mtu"]
        for name, values in found.items():
            settings = sorted((Setting(*each) for each in values.items()), key=lambda each: each.line)
            if name.isupper():
                config.variables[name] = settings
            elif name == "dcqcn_off":
                config.dcqcn_off = [Setting(None if value == "all" else value, line) for value, line in settings]
            else:
                setattr(config, name, settings)
        del config.rdma_devices[MOST_VALUES:]
        config.queues = self._queues()
        config.shared_subnets = self._shared_subnets()
        config.not_understood = sorted({each.number for each in self.lines.values() if each.status == "not understood"})
        return config

    def _in_force(self, setting: str) -> Iterator[tuple[str, Any, _Entry]]:
        for (name, machine, subject), entries in self._entries.items():
            if name == setting:
                yield from ((machine, subject, each) for each in entries if each.value is not None)

    def _listed_mtus(self) -> list[tuple[int, int]]:
        """Those of NICs that are known to carry RoCE, or else the largest, as the others may be for management."""
        listed = [(nic, entry) for _, nic, entry in self._in_force("listed_mtu")]
        chosen = [entry for nic, entry in listed if nic in self._roce_nics]
        if listed and not chosen:
            largest_nic, largest = max(listed, key=lambda each: each[1].value)
            family = largest_nic.rstrip("0123456789")
            chosen = [largest]
            if family not in ("eth", "eno", "ens", "bond"):
                chosen += [entry for nic, entry in listed if nic.rstrip("0123456789") == family]
        return [(entry.value, entry.line) for entry in reversed(chosen)]

    def _queues(self) -> list[Queues]:
        distinct: dict[Hashable, Queues] = {}
        for machine, name, entry in self._in_force("lossless"):
            nic = self._nics[machine, name]
            # nicctl without a port sets every port.
            mapped = self._nics[machine, ""].mapped | nic.mapped
            key = entry.value, frozenset((dscp, each.value) for dscp, each in mapped.items()), nic.has_default_map
            distinct.setdefault(key, Queues(entry.value, entry.line, mapped, nic.has_default_map))
        return list(distinct.values())

    def _shared_subnets(self) -> list[tuple[Address, ...]]:
        flushes = {(machine, nic): entry.value for machine, nic, entry in self._in_force("flushes")}
        masters = {(machine, nic): entry.value for machine, nic, entry in self._in_force("master")}
        subnets: dict[tuple[str, tuple[int, ...], str | None, IPv4Network], dict[str, Address]] = defaultdict(dict)
        for machine, (nic, address), entry in self._in_force("address"):
            if entry.value == flushes.get((machine, nic), 0):
                subnet = subnets[machine, entry.branch, masters.get((machine, nic)), address.network]
                subnet.setdefault(nic, Address(nic, address, entry.line))
        return [tuple(subnet.values()) for subnet in subnets.values() if len(subnet) > 1]
