"""Which switched ports carry each VLAN."""

from collections.abc import Iterable

from railwright.devices.systems import ranges
from railwright.devices.systems.ios.interfaces import FrontPort
from railwright.devices.systems.ios.parser import Parsed
from railwright.devices.systems.ios.statements import Statement

VLANS = 4096
_ALL = (1 << VLANS) - 1


def numbers(text: str) -> list[str]:
    return list(map(str, ranges.expand(text)))


def absence(root: Statement, interface: str, is_whole: bool) -> int:
    """For a VLAN's interface, the line to blame if that VLAN is suspended or was never made. Else 0."""
    if not interface.startswith("Vlan"):
        return 0
    vlan = root.named("vlan", interface.removeprefix("Vlan"))
    if vlan["state"].value == "suspend":
        return vlan["state"].line
    if vlan["shutdown"] or vlan.negated:
        return vlan["shutdown"].line or vlan.line
    return root.named("interface", interface).line if is_whole and not vlan and interface != "Vlan1" else 0


class Vlans:
    """A set of VLANs is a bit mask, since a trunk carries thousands."""

    def __init__(self, parsed: Parsed, switched: Iterable[FrontPort]) -> None:
        self._parsed = parsed
        self._groups: dict[str, int] = {}
        self._grouped = 0
        for number, vlan in parsed.root.each("vlan").items():
            for group in vlan.each("trunk_group"):
                self._groups[group] = self._groups.get(group, 0) | _bit(number)
                self._grouped |= _bit(number)
        self._ports: dict[int, list[str]] = {}
        for port in switched:
            self._ports.setdefault(self._carried(port.settings), []).append(port.name)
        self._shared: dict[tuple[int, ...], tuple[str, ...]] = {}

    def ports(self, vlan: str) -> tuple[str, ...]:
        self._parsed.budget.spend(len(self._ports))
        masks = tuple(mask for mask in self._ports if mask & _bit(vlan))
        if masks not in self._shared:
            self._shared[masks] = tuple(name for mask in masks for name in self._ports[mask])
        return self._shared[masks]

    def _carried(self, port: Statement) -> int:
        if port["mode"].value != "trunk":
            return _bit(port["access_vlan"].value or "1")
        allowed = _ALL
        for statement in port.all("allowed_vlans").values():
            verb, listed = statement.arguments[1:] if statement else ("", "all")
            given = self._mask(listed, statement.line)
            allowed = {"": given, "add": allowed | given, "remove": allowed & ~given, "except": _ALL & ~given}[verb]
        # On EOS, a VLAN in a trunk group is on that group's trunks alone, and they carry no other.
        if not (groups := port.each("trunk_group")):
            return allowed & ~self._grouped
        grouped = 0
        for group in groups:
            grouped |= self._groups.get(group, 0)
        return allowed & grouped

    def _mask(self, listed: str, line: int) -> int:
        if listed in ("all", "none"):
            return _ALL if listed == "all" else 0
        mask = 0
        for part in listed.split(","):
            first, _, last = part.partition("-")
            low, high = _bit(first), _bit(last or first)
            if not 0 < low <= high:
                self._parsed.doubt(line, "a list of VLANs")
                continue
            mask |= 2 * high - low
        return mask


def _bit(number: str) -> int:
    return 1 << int(number) if number.isdigit() and len(number) <= 4 and int(number) < VLANS else 0
