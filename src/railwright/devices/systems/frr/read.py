"""A frr.conf, or what vtysh's `show running-config` prints, as a DeviceConfig."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from railwright.devices.lines import Line
from railwright.devices.model import Bgp, DeviceConfig, Doubt, Interface, Port, StaticRoute, Tenant
from railwright.devices.systems import values
from railwright.devices.systems.frr.grammar import BGP_SETTING, GRAMMAR, LEAVE
from railwright.devices.systems.frr.read_bgp import History, prefix, read_router
from railwright.devices.systems.frr.read_interfaces import Interfaces
from railwright.devices.systems.frr.read_linux import Link, read_linux
from railwright.devices.systems.frr.router import EVPN, IPV4, exported_targets, imported_targets
from railwright.devices.systems.frr.sessions import DIALECT, Links, Sessions, passes_everything
from railwright.devices.systems.frr.static_routes import STATIC_ROUTE, Static, in_use
from railwright.devices.systems.ios.listing import listing
from railwright.devices.systems.ios.parser import Parsed, count_signs, parse
from railwright.devices.systems.ios.route_maps import Policies, Use
from railwright.devices.systems.ios.statements import ABSENT, Statement

_SIGNS = (
    "\nfrr defaults ",
    "\nfrr version ",
    "\n!$ ip link ",
    "service integrated-vtysh-config",
    "bgp ebgp-requires-policy",
    "\nlog syslog",
    " interface remote-as ",
    " interface peer-group ",
    "\ninterface lo\n",
    "\ninterface swp",
    "\nip forwarding",
    "\nno ip forwarding",
    "\nipv6 forwarding",
)
_INDENT = re.compile(r"^[ \t]+(?=[^\s!])", re.MULTILINE)
_ROUTE = re.compile(
    r"([\d.]+/\d+|[\d.]+ [\d.]+)(?: ([\d.]{7,}))?(?: (?!(?:tag|vrf|onlink|label|table|color|bfd)\b)([A-Za-z]\S*))?"
    r"((?: tag \d+| \d{1,3}| vrf \S+| onlink)*)",
    re.ASCII,
)
_MEANT_FOR_BGP = re.compile(r"(?:no )?(?:bgp|neighbor|network|address-family|redistribute) ")
_DROPS = ("blackhole", "reject", "null0")


def resemblance(text: str) -> int:
    return 0 if text.startswith("{") else count_signs(f"\n{text}", _SIGNS)


def read(text: str, name: str) -> DeviceConfig:
    return Reader(text, name).device()


def lines(text: str, name: str) -> list[Line]:
    reader = Reader(text, name)
    reader.device()
    return reader.lines()


class Reader:
    def __init__(
        self, text: str, name: str, links: Links | None = None, stand_ins: Mapping[str, str] | None = None
    ) -> None:
        """A system that sets up the interfaces itself gives their `links`, and the port that stands for each bundle."""
        # vtysh goes by no indent.
        self.parsed = parse(_INDENT.sub("", text), name, GRAMMAR, with_history=True)
        self._history: History = {}
        for mode, command, line in self.parsed.history:
            self._history.setdefault(mode, []).append((command, line))
        self.linux = read_linux(self.parsed)
        self._root = self.parsed.root
        self._policies = Policies(self.parsed, DIALECT)
        self._instances = _instances(self.parsed)
        section = self._instances.get("", ABSENT)
        self._router = read_router(self.parsed, section, self._history) if section else None
        peers = self._router.peers if self._router else {}
        unnumbered = [(name, peer.line) for name, peer in peers.items() if peer.is_interface]
        self._interfaces = Interfaces(self.parsed, self.linux, unnumbered)
        own: Sequence[Port | Interface] = (*self._interfaces.ports, *self._interfaces.others)
        self._links, self._stand_ins = links or Links(own, self._interfaces.ipv6), stand_ins or {}
        self._shows_addresses = bool(links or self.linux.lines) or any(port.address for port in self._interfaces.ports)
        self._in_vrf: dict[str, list[str]] = {}
        for each in self._links.routed:
            if each.vrf:
                self._in_vrf.setdefault(each.vrf, []).append(each.name)
        self._tunnels = {link["id"].text: link for link in self.linux.links.values() if link["type"].text == "vxlan"}

    def device(self) -> DeviceConfig:
        parsed, root, interfaces = self.parsed, self._root, self._interfaces
        statics, tenants = self._statics(), tuple(self._tenants())
        bgp, static_routes = self._bgp(statics, bool(tenants)), in_use(statics, parsed)
        forwards, forwards_line = self._forwards()
        self._check_kernel_policies(root, "")
        parsed.doubt_unread(root)
        for line in parsed.unread.intersection(parsed.others):
            if not parsed.others[line][-1].grammar.doubt and _MEANT_FOR_BGP.match(parsed.texts[line - 1]):
                parsed.doubt(line, BGP_SETTING)
        for instance in self._instances.values():
            self._account_for_families(instance)
        loopbacks = (each.address.ip for each in interfaces.others if each.is_loopback and not each.vrf)
        return DeviceConfig(
            nos="frr",
            hostname=root["hostname"].value or None,
            version=root["version"].value or None,
            ports=tuple(interfaces.ports),
            loopback=next(loopbacks, None),
            interfaces=tuple(interfaces.others),
            forwards=forwards,
            bgp=bgp,
            static_routes=static_routes,
            doubts=tuple(sorted(parsed.doubts)),
            tenants=tenants,
            balancing="ecmp" if bgp else None,
            not_understood=parsed.not_understood,
            ignored=parsed.ignored + sum(line.status == "harmless" for line in self.linux.lines),
            line=1,
            lines=values.set_lines(hostname=root["hostname"].line, forwards=forwards_line),
        )

    def lines(self) -> list[Line]:
        """Call `device` first, which finds more lines that are not understood."""
        listed = (line for line in listing(self.parsed) if line.text != LEAVE)
        return sorted([*listed, *self.linux.lines], key=lambda line: line.number)

    def _forwards(self) -> tuple[bool, int]:
        """zebra starts after the commands for Linux, so it has the last word."""
        if (said := self._root["forwarding"]).line:
            return said.on, said.line
        if self.linux.lines and not self.linux.forwarding.line:
            self.parsed.doubt(self.linux.lines[0].number, "a set-up of Linux that does not turn forwarding on")
        return self.linux.forwarding.text != "0", self.linux.forwarding.line

    def _bgp(self, statics: list[Static], has_tenants: bool) -> Bgp | None:
        if not (router := self._router):
            return None
        section = self._instances[""]
        for mode in (section, section.named("family", IPV4)):
            self.parsed.doubt_unread(mode)
        if has_tenants:
            self.parsed.doubt_unread(section.named("family", EVPN))
        bgp = Sessions(router, self.parsed, self._policies, self._links, has_tenants).bgp(statics, self._stand_ins)
        if not self._shows_addresses:
            self.parsed.doubts[Doubt(section.line, "BGP on ports whose addresses are set outside FRR")] = None
        return bgp

    def _account_for_families(self, section: Statement) -> None:
        """Only labels and flowspec bear on IPv4 unicast unasked."""
        for name, family in section.each("family").items():
            self.parsed.unread.update(one.line for one in family.all("beyond").values())
            if name in ("ipv4 labeled-unicast", "ipv4 flowspec"):
                self.parsed.doubt(family.line, BGP_SETTING)

    def _doubt_in(self, vrf: str, line: int, what: str) -> None:
        """An empty name is the default VRF's."""
        self.parsed.unread.add(line)
        ports = self._in_vrf.get(vrf, []) if vrf else [""]
        self.parsed.budget.spend(len(ports))
        for port in ports:
            self.parsed.doubt(line, what, port)

    def _check_kernel_policies(self, section: Statement, vrf: str) -> None:
        """These stand between zebra and the kernel. Most only set the source address of the switch's own packets."""
        for statement in section.each("kernel_policy").values():
            use = Use(statement.arguments[1], statement.line)
            if not use.name or not passes_everything(self._policies.of_origin(use)):
                self._doubt_in(vrf, statement.line, "a filter on the routes that are installed")

    def _statics(self) -> list[Static]:
        """A line takes the place of an earlier one with the same prefix and next hop, or takes it out."""
        listed = [("", statement) for statement in self._root.all("route").values()]
        for vrf, section in self._root.each("vrf").items():
            listed += [(vrf, statement) for statement in section.all("route").values()]
        left: dict[StaticRoute, Static] = {}
        for section_vrf, statement in listed:
            static, named = _static(statement)
            vrf = "" if (named or section_vrf) == "default" else named or section_vrf
            if static and not vrf:
                if port := self._stand_ins.get(static.route.port):
                    static = static._replace(route=static.route._replace(port=port))
                left.pop(key := static.route._replace(line=0), None)
                if statement.on:
                    left[key] = static
            elif vrf != "mgmt":
                self._doubt_in(vrf, statement.line, STATIC_ROUTE)
        return list(left.values())

    def _tenants(self) -> Iterator[Tenant]:
        underlay = self._instances.get("", ABSENT).named("family", EVPN)
        vrfs = self._root.each("vrf")
        for vrf, section in vrfs.items():
            self._check_kernel_policies(section, vrf)
            for statement in section.unread:
                self._doubt_in(vrf, statement.line, statement.value)
            if vni := values.number(section["vni"].value):
                yield self._tenant(vrf, vni, section, underlay)
        for vrf, instance in self._instances.items():
            if vrf and not vrfs.get(vrf, ABSENT)["vni"]:
                self._doubt_in(vrf, instance.line, "BGP in a VRF")

    def _tenant(self, vrf: str, vni: int, section: Statement, underlay: Statement) -> Tenant:
        instance = self._instances.get(vrf, ABSENT)
        overlay, router = (
            instance.named("family", EVPN),
            read_router(self.parsed, instance, self._history) if instance else None,
        )
        announced = router.announcements if router else []
        beyond = [one.line for mode in (instance, instance.named("family", IPV4), overlay) for one in mode.unread]
        beyond += [each.line for each in announced if each.route_map or each.source == "aggregate"]
        beyond += [peer.line for peer in router.peers.values()] if router else []
        for line in beyond:
            self._doubt_in(vrf, line, BGP_SETTING)
        needs = [
            (bool(overlay["advertise"]), overlay["advertise"].line or overlay.line or section.line),
            (bool(underlay["all_vnis"]), underlay["all_vnis"].line or underlay.line or section.line),
            self._tunnel_state(vrf, vni, section["vni"].line),
        ]
        imports, exports = _targets(overlay, "import"), _targets(overlay, "export")
        return Tenant(
            vrf=vrf,
            vni=vni,
            vlan=0,
            networks=tuple(each.network for each in announced if each.network and each.source == "connected"),
            redistributes=any(not each.network and each.source == "connected" for each in announced),
            enabled=all(is_met for is_met, _ in needs),
            imports=imported_targets(imports, vni),
            exports=exported_targets(exports, router.asn if router else 0, vni),
            line=section.line,
            lines=values.set_lines(
                enabled=next((line for is_met, line in needs if not is_met), 0),
                imports=min(imports.values(), default=0),
                exports=min(exports.values(), default=0),
            ),
        )

    def _tunnel_state(self, vrf: str, vni: int, line: int) -> tuple[bool, int]:
        """Whether it leads through its bridge into the VRF, all up, and the line at fault. Few files show it."""
        if not self.linux.lines:
            return True, 0
        tunnel = self._tunnels.get(str(vni), Link())
        bridge = self.linux.links.get(tunnel["master"].text, Link())
        if bridge["master"].text != vrf:
            return False, line
        for link in (tunnel, bridge, self.linux.links.get(vrf, Link())):
            if link["state"].text != "up":
                return False, link["state"].line or link["name"].line or line
        return True, 0


def _instances(parsed: Parsed) -> dict[str, Statement]:
    """By VRF, with an empty name for the default one. bgpd refuses a second AS for a VRF."""
    found: dict[str, Statement] = {}
    for section in parsed.root.each("bgp").values():
        vrf = "" if section.arguments[2] == "default" else section.arguments[2]
        if vrf in found or not 0 < (values.asn(section.arguments[1]) or 0) < 2**32:
            parsed.doubt(section.line, BGP_SETTING)
        else:
            found[vrf] = section
    return found


def _targets(overlay: Statement, way: str) -> dict[str, int]:
    """Each with its line."""
    lines = (one for one in overlay.each("target").values() if one.arguments[1] in (way, "both"))
    return {target: one.line for one in lines for target in one.arguments[2].split()}


def _static(statement: Statement) -> tuple[Static | None, str]:
    """None if it is beyond the model, and the VRF that it names."""
    match = _ROUTE.fullmatch(statement.arguments[0])
    words = statement.arguments[0].split()
    following = dict(pairwise(words))
    vrf = following.get("vrf", "")
    if not match or not (network := prefix(match[1])):
        return None, vrf
    next_hop, port = values.address(match[2] or ""), match[3] or ""
    if bool(match[2]) != bool(next_hop) or not (next_hop or port):
        return None, vrf
    if port.lower() in _DROPS:
        next_hop, port = None, ""
    distance = re.sub(r" (?:tag|vrf) \S+| onlink", "", match[4]).split()
    route = StaticRoute(network, next_hop, port, line=statement.line)
    return Static(route, int(distance[0]) if distance else 1, following.get("tag", "")), vrf
