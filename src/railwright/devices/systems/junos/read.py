"""A Junos config, in braces or `set` lines, as a DeviceConfig."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from railwright.devices.model import Bgp, DeviceConfig, Port
from railwright.devices.peers import described_peer
from railwright.devices.systems import values
from railwright.devices.systems.junos.inheritance import inherit
from railwright.devices.systems.junos.read_management import management
from railwright.devices.systems.junos.read_qos import QosReader
from railwright.devices.systems.junos.tree import ABSENT, Node, Parser
from railwright.devices.systems.junos.vocabulary import sort_lines
from railwright.devices.systems.limits import Budget

HEADER_BYTES, TAG_BYTES = 14, 4
_FEC: dict[str, Literal["rs", "fc", "none"]] = {
    "fec74": "fc",
    "fec91": "rs",
    "fec108": "rs",
    "fec119": "rs",
    "none": "none",
}
_PORT = re.compile(r"(?:et|xe|ge|mge)-(?:(\d+)/(\d+)/(\d+)(?::\d+)?|[\d/:]*\*[\d/:*]*)", re.ASCII)
_SECTIONS = (
    "system|interfaces|class-of-service|routing-options|policy-options|forwarding-options|protocols|chassis|groups"
)
_SECTION = re.compile(rf"^[ \t]*(?:set ({_SECTIONS}) |({_SECTIONS}) \{{)", re.MULTILINE)
_OWN_WORDS = ("host-name ", "family inet", "class-of-service", "routing-options", "root-authentication", "apply-groups")


def resemblance(text: str) -> int:
    signs = sum(word in text for word in _OWN_WORDS)
    return 2 * signs if signs and _SECTION.search(text) else 0


def read(text: str, name: str) -> DeviceConfig:
    budget = Budget(name)
    parser = Parser(name, budget)
    parser.parse(text)
    root = parser.root
    unknown, ignored = sort_lines(root, parser.inactive)
    groups = inherit(root, budget)
    ports = tuple(_ports(root, budget))
    hostname, dlb = root.at("system host-name"), root.at("forwarding-options enhanced-hash-key ecmp-dlb")
    loopback = root.at("interfaces lo0 unit 0 family inet address")
    gap_us = values.number(dlb.at("flowlet inactivity-interval").value)
    return DeviceConfig(
        nos="junos",
        hostname=hostname.value or None,
        version=root["version"].value or None,
        ports=ports,
        loopback=next((values.address(word) for word in loopback if not word.startswith("127.")), None),
        bgp=_bgp(root, ports),
        balancing="adaptive" if dlb["per-packet"] else "flowlet" if dlb["flowlet"] else "ecmp",
        flowlet_gap_s=gap_us / 1e6 if gap_us else None,
        declares_roce=values.names_roce(port.qos for port in ports),
        management=management(root, groups, budget),
        not_understood=tuple(sorted({*unknown, *parser.not_understood})),
        ignored=ignored,
        lines=values.set_lines(
            hostname=hostname.value_line, version=root["version"].line, loopback=loopback.line, balancing=dlb.line
        ),
    )


def _ports(root: Node, budget: Budget) -> Iterator[Port]:
    qos, interfaces = QosReader(root["class-of-service"], budget), root["interfaces"]
    vrfs = {
        unit.partition(".")[0]: name
        for name, instance in root["routing-instances"].items()
        if instance["instance-type"].value in ("vrf", "virtual-router")
        for unit in instance["interface"]
    }
    found = False
    for name, own in interfaces.items():
        options = own["ether-options"] or own["gigether-options"]
        bundle = next((word for word in options["802.3ad"] if word.startswith("ae")), "")
        if (place := _PORT.fullmatch(name)) and not own["number-of-sub-ports"] and (bundle or _carries_traffic(own)):
            found = True
            budget.spend(len(interfaces[bundle]["unit"]))
            chassis = root.at("chassis fpc")[place[1]]["pic"][place[2]]["port"][place[3]]
            speeds = (
                own["speed"],
                interfaces[name.partition(":")[0]]["speed"],
                chassis["speed"],
                chassis["channel-speed"],
            )
            yield _port(name, own, bundle, interfaces[bundle] or own, next(filter(None, speeds), ABSENT), qos, vrfs)
    # A fragment may show only what it binds to ports.
    for name, place_node in () if found else root.at("class-of-service interfaces").items():
        if _PORT.fullmatch(name):
            yield Port(name=name, qos=qos.of([name], routed=False), line=place_node.line)


def _carries_traffic(port: Node) -> bool:
    """Tools give a spare port `family inet` and no address, to bring its link up."""
    families = (item for unit in port["unit"].values() for item in unit["family"].items())
    if not port["unit"]:
        return any(key in port for key in ("mtu", "description", "ether-options", "gigether-options"))
    return any(name != "inet" or "address" in one or "unnumbered-address" in one for name, one in families) or not any(
        "family" in unit for unit in port["unit"].values()
    )


def _port(
    name: str, own: Node, bundle: str, shared: Node, speed: Node, reader: QosReader, vrfs: dict[str, str]
) -> Port:
    families = [unit["family"] for unit in shared["unit"].values()]
    inet = next((family["inet"] for family in families if "inet" in family), ABSENT)
    routed = bool(inet) or any("inet6" in family for family in families)
    overhead = HEADER_BYTES + TAG_BYTES * bool(shared["vlan-tagging"] or shared["flexible-vlan-tagging"])
    frame, packet = values.number(shared["mtu"].value), values.number(inet["mtu"].value)
    limits = [size for size in (packet, frame and frame - overhead) if size]
    qos, options = (
        reader.of([name, bundle] if bundle else [name], routed),
        own["ether-options"] or own["gigether-options"],
    )
    pausing = shared["aggregated-ether-options"] if bundle else options
    one_way = (one["on"] for one in pausing["configured-flow-control"].values())
    if pause := pausing["flow-control"] or next(filter(None, one_way), ABSENT):
        qos = replace(qos, global_pause=True, lines={**qos.lines, "global_pause": pause.line})
    description = own["description"].value
    return Port(
        name=name,
        enabled=not (own["disable"] or shared["disable"]),
        speed_bps=values.speed_bps(speed.value),
        fec=_FEC.get(options["fec"].value),
        mtu=min(limits, default=1500),
        cable_m=reader.cable_m(qos),
        peer=described_peer(description),
        description=description,
        address=values.interface(next(iter(inet["address"]), "")),
        vrf=vrfs.get(bundle or name),
        qos=qos,
        line=own.line,
        lines=values.set_lines(
            enabled=own["disable"].line,
            speed_bps=speed.value_line,
            fec=options["fec"].value_line,
            mtu=(inet["mtu"] or shared["mtu"]).value_line,
            address=inet["address"].value_line,
        ),
        names={
            "owner": bundle or name,
            "unit": next((unit for unit, one in shared["unit"].items() if one["family"]["inet"] is inet), "0"),
            "overhead": str(overhead),
            "own_mtu": "yes" if packet else "",
            "options": "aggregated-ether-options"
            if bundle
            else "gigether-options"
            if own["gigether-options"]
            else "ether-options",
        },
    )


def _bgp(root: Node, ports: tuple[Port, ...]) -> Bgp | None:
    bgp, options = root.at("protocols bgp"), root["routing-options"]
    groups = bgp["group"].values()
    local = (options["autonomous-system"], bgp["local-as"], *(group["local-as"] for group in groups))
    asn = next((asn for node in local for word in node if (asn := values.asn(word)) is not None), None)
    if not bgp or asn is None:
        return None
    sessions = [
        (peer, asn if group["type"]["internal"] else values.asn((one["peer-as"] or group["peer-as"]).value), one.line)
        for group in groups
        for peer, one in group["neighbor"].items()
    ]
    sessions += [
        (unit.partition(".")[0], None, one.line)
        for group in groups
        for each in group["dynamic-neighbor"].values()
        for unit, one in each.at("peer-auto-discovery interface").items()
    ]
    exported = {name for holder in (bgp, *groups) for name in holder["export"]}
    policies = [root.at("policy-options policy-statement")[name] for name in sorted(exported)]
    routes = (
        term["from"]["route-filter"]
        for policy in policies
        for term in policy["term"].values()
        if term["then"]["accept"]
    )
    balanced = options.at("forwarding-table export") and any(holder["multipath"] for holder in (bgp, *groups))
    return Bgp(
        asn=asn,
        router_id=values.address(options["router-id"].value),
        neighbours=values.neighbours(sessions, ports),
        networks=values.ipv4_networks(word for listed in routes for word, one in listed.items() if one["exact"]),
        max_paths=values.number(root.at("chassis maximum-ecmp").value) if balanced else 1,
        evpn=any(holder["family"]["evpn"] for group in groups for holder in (group, *group["neighbor"].values())),
        line=bgp.line,
    )
