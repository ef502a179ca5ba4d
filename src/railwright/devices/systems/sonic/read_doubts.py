"""What in a config_db.json may change where packets go, and is beyond the model."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from railwright.devices.model import Bgp, Doubt
from railwright.devices.systems.sonic.read_interfaces import Interfaces
from railwright.devices.systems.sonic.schema import SCHEMAS, Scope, doubt_about
from railwright.devices.systems.sonic.tables import Place, Tables

_SWITCH, _NOWHERE = ("",), ()
_CHANGES_THE_TEMPLATES = ("switch_type", "sub_role", "subtype", "bgp_asn", "frr_mgmt_framework_config")
_TRAPS = {"bgp": "bgp", "arp": "arp_req"}


def read_doubts(tables: Tables, interfaces: Interfaces, bgp: Bgp | None) -> list[Doubt]:
    found = list(_of_the_switch(tables))
    if tables.rejected:
        reach, doubted = _Reach(interfaces, bgp), set[tuple[object, ...]]()
        for place, line in tables.rejected.items():
            what, scope = _kind(place)
            # One for a row, and one for all of an unknown table, tell all that there is to tell.
            part = (place.table, place.key if place.table in SCHEMAS else None)
            if what and place.key is not None and part not in doubted:
                doubted.add(part)
                found += [Doubt(line, what, port) for port in reach.of(scope, place.key)]
    return found


def _of_the_switch(tables: Tables) -> Iterator[Doubt]:
    for name in ("swss", "syncd", "teamd") if tables.fields("PORTCHANNEL") else ("swss", "syncd"):
        if (feature := tables["FEATURE"][name]).text("state") in ("disabled", "always_disabled"):
            yield Doubt(feature.line_of("state"), "a forwarding service that is off")
    for name, needed in _TRAPS.items():
        if "trap_ids" in (trap := tables["COPP_TRAP"][name]).fields and needed not in trap.items("trap_ids"):
            yield Doubt(trap.line_of("trap_ids"), "a control protocol that no longer reaches the CPU")


def _kind(place: Place) -> tuple[str, Scope]:
    if place.table == "DEVICE_METADATA" and place.field in _CHANGES_THE_TEMPLATES:
        return "a BGP setting", "switch"
    if schema := SCHEMAS.get(place.table):
        return schema.doubt, schema.scope
    return doubt_about(place.table), "switch"


class _Reach:
    """The ports and interfaces that a row bears on."""

    def __init__(self, interfaces: Interfaces, bgp: Bgp | None) -> None:
        self._interfaces = interfaces
        self._names, self._in_vrf = set[str](), defaultdict[str, list[str]](list)
        for each in interfaces.routed:
            self._names.add(each.name)
            if each.vrf:
                self._in_vrf[each.vrf].append(each.name)
        neighbours = bgp.neighbours if bgp else ()
        self._sessions = {str(each.address or each.port): each.port for each in neighbours}
        self._doubted_vrfs: set[str] = set()

    def of(self, scope: Scope, key: str) -> Sequence[str]:
        first, *rest = key.split("|")
        if scope == "switch" or first in ("Switch", "global"):
            return _SWITCH
        if scope == "interface":
            if first in self._names:
                return (first,)
            return [port for port in self._interfaces.ports_of(first) if port in self._names]
        if "ipv6_unicast" in rest or "ipv6" in rest or (scope == "vrf" and ":" in key):
            return _NOWHERE
        if "l2vpn_evpn" in rest and not self._in_vrf:
            return _NOWHERE
        if first.startswith("Vrf") or first == "mgmt":
            # Once for each VRF, so that many rows and many ports do not multiply.
            is_new = first not in self._doubted_vrfs
            self._doubted_vrfs.add(first)
            return self._in_vrf.get(first, _NOWHERE) if is_new else _NOWHERE
        if scope == "vrf":
            return _SWITCH
        peer = rest[0] if first == "default" and rest else first
        if peer in self._sessions:
            return (self._sessions[peer],)
        return _NOWHERE if ":" in peer else _SWITCH
