"""A config_db.json, as a DeviceConfig."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Literal

from railwright.devices.model import DeviceConfig, Located, Peer, Port
from railwright.devices.peers import described_peer
from railwright.devices.systems import values
from railwright.devices.systems.sonic.read_management import read_management
from railwright.devices.systems.sonic.read_qos import QosReader, by_port
from railwright.devices.systems.sonic.read_routing import addresses, read_bgp, read_tenants
from railwright.devices.systems.sonic.tables import ABSENT, Row, Tables
from railwright.fabric.topologies.structure import natural

_SIGN = re.compile(
    r'"(DEVICE_METADATA|PORT|PORT_QOS_MAP|PFC_WD|WRED_PROFILE|BUFFER_PG|DSCP_TO_TC_MAP|MGMT_INTERFACE)'
    r'(?:\|[^"\n]{1,80})?"\s{0,80}:\s{0,80}\{'
)
_READ = re.compile(
    "ACL_(RULE|TABLE)|BGP_(GLOBALS(_AF(_NETWORK)?)?|NEIGHBOR(_AF)?|PEER_GROUP_AF)|BUFFER_(PG|POOL|PROFILE)|CABLE_LENGTH"
    "|DEVICE_(METADATA|NEIGHBOR(_METADATA)?)|DSCP_TO_TC_MAP|FEATURE|GNMI|(LOOPBACK_|MGMT_)?INTERFACE|MGMT_VRF_CONFIG"
    "|PFC_WD(_TABLE)?|PORT|PORTCHANNEL(_INTERFACE|_MEMBER)?|PORT_QOS_MAP|QUEUE|RESTAPI|REST_SERVER|SCHEDULER|SSH_SERVER"
    "|SNMP_(AGENT_ADDRESS_CONFIG|COMMUNITY|USER)|TC_TO_(PRIORITY_GROUP|QUEUE)_MAP|TELEMETRY|VRF|VXLAN_TUNNEL_MAP"
    "|WRED_PROFILE"
)
_NO_BEARING = re.compile(
    "AAA|ACL_|AS_PATH|ASIC_SENSORS|AUTO_TECHSUPPORT|BANNER|BGP_|BMP|BREAKOUT|BUFFER_(PORT|QUEUE)|CHASSIS|COMMUNITY_SET"
    "|CONSOLE|CONTAINER_FEATURE|COPP|CRM|DASH|DEBUG|DEFAULT_LOSSLESS|DHCP|DNS|DOT1P_TO_TC|DPU|DSCP_TO_FC|EVPN|EXP_TO_FC"
    "|EXTENDED_COMMUNITY|FABRIC|FG_NHG|FIPS|FLEX_COUNTER|FLOW_COUNTER|GNMI_CLIENT|HEARTBEAT|KDUMP|KUBERNETES|LDAP|LLDP"
    "|LOGGER|LOOPBACK|LOSSLESS_TRAFFIC|MACSEC|MAP_PFC_PRIORITY|MCLAG|MEMORY_STAT|MGMT_PORT|MIRROR|MPLS|MUX|NAT|NEIGH"
    "|NTP|NVGRE|PASSW_HARDENING|PBH|PEER_SWITCH|POLICER|PORT_STORM|PREFIX|RADIUS|ROUTE_|SAG|SERIAL_CONSOLE|SFLOW|SNMP"
    "|SRV6|STATIC_|STP|SWITCH|SYSLOG|SYSTEM_|TACPLUS|TC_TO_DSCP|TELEMETRY_CLIENT|TUNNEL|VERSIONS|VLAN|VNET|VOQ|VXLAN"
    "|WARM_RESTART|WJH|XCVRD|ZTP"
)
_FEC: dict[str, Literal["rs", "fc", "none"]] = {"rs": "rs", "fc": "fc", "none": "none"}
_BRACKETS = re.compile(r'"\[[A-Z_]{1,40}\|')
DEFAULT_MTU = 9100
_in_order = lru_cache(1024)(natural)


def resemblance(text: str) -> int:
    return len(set(_SIGN.findall(text))) if text.lstrip("\ufeff \t\r\n").startswith("{") else 0


def read(text: str, name: str) -> DeviceConfig:
    tables = Tables(text.removeprefix("\ufeff"), name)
    metadata, qos = tables["DEVICE_METADATA"]["localhost"], QosReader(tables)
    ports = tuple(_ports(tables, qos))
    loopback, _ = addresses(tables["LOOPBACK_INTERFACE"]).get("Loopback0", (None, None))
    bgp = read_bgp(tables, ports)
    tenants, management = tuple(read_tenants(tables)), read_management(tables)
    ignored, unknown = set[int](), set[int]()
    for table, spans in tables.spans.items():
        if not _READ.fullmatch(table):
            (ignored if _NO_BEARING.match(table) else unknown).update(chain(*spans))
    return DeviceConfig(
        nos="sonic",
        hostname=metadata.text("hostname") or None,
        model=metadata.text("hwsku") or None,
        ports=ports,
        loopback=loopback.ip if loopback else None,
        bgp=bgp,
        tenants=tenants,
        # Vendors' editions keep adaptive routing in tables of their own.
        balancing="ecmp" if bgp and not unknown else None,
        buffer_bytes=qos.pool_bytes,
        declares_roce=values.names_roce([Located(names={name: name for name in qos.used_names})]),
        management=management,
        not_understood=tuple(sorted(unknown | tables.unreadable)),
        ignored=len(ignored),
        names={
            "pool": qos.pool or "",
            "references": "brackets" if _BRACKETS.search(text) else "bare",
            "buffer_model": metadata.text("buffer_model"),
        },
        line=metadata.line,
        lines={"hostname": metadata.line_of("hostname")},
    )


def _ports(tables: Tables, qos: QosReader) -> Iterator[Port]:
    """A fragment may name ports in its QoS tables alone."""
    rows = tables["PORT"] or {name: row for name, row in by_port(tables["PORT_QOS_MAP"]).items() if name != "global"}
    listed = bool(tables["PORT"])
    cables = {port: row for row in tables["CABLE_LENGTH"].values() for port in row.fields}
    bundles = {port: name for name, row in tables["PORTCHANNEL"].items() for port in row.text("members").split(",")}
    bundles |= {key.partition("|")[2]: key.partition("|")[0] for key in tables["PORTCHANNEL_MEMBER"]}
    addressed = addresses(tables["INTERFACE"]) | addresses(tables["PORTCHANNEL_INTERFACE"])
    channels, channel_interfaces = tables["PORTCHANNEL"], tables["PORTCHANNEL_INTERFACE"]
    interfaces, neighbours, devices = tables["INTERFACE"], tables["DEVICE_NEIGHBOR"], tables["DEVICE_NEIGHBOR_METADATA"]
    for name in sorted(rows, key=_in_order):
        row = rows[name]
        routed, bundle = bundles.get(name, name), channels[bundles.get(name, "")]
        interface = interfaces[routed] or channel_interfaces[routed]
        address, address_row = addressed.get(routed, (None, ABSENT))
        sized = bundle if "mtu" in bundle.fields else row
        cable_m = cables.get(name, ABSENT).parsed(name, _metres)
        peer = _peer(neighbours[name], row)
        kind = devices[peer.device].text("type") if peer else ""
        megabits = row.number("speed")
        yield Port(
            name=name,
            enabled=not listed or (_is_up(row) is True and _is_up(bundle) is not False),
            speed_bps=megabits * 1e6 if megabits else None,
            fec=_FEC.get(row.text("fec")),
            mtu=sized.number("mtu") if "mtu" in sized.fields or not listed else DEFAULT_MTU,
            cable_m=cable_m,
            peer=peer,
            description=row.text("description"),
            to_host=kind == "Server" if kind else None,
            address=address,
            vrf=interface.text("vrf_name") or None,
            qos=qos.of(name, row.line, cable_m),
            names={"bundle": bundles[name]} if name in bundles else {},
            line=row.line,
            lines={
                "mtu": sized.line_of("mtu"),
                "enabled": row.line_of("admin_status"),
                "speed_bps": row.line_of("speed"),
                "address": address_row.line or row.line,
            },
        )


def _is_up(row: Row) -> bool | None:
    return row.parsed("admin_status", lambda status: {"up": True, "down": False}[status.strip().lower()])


def _metres(text: str) -> float:
    if not 0 <= (metres := float(text.removesuffix("m"))) < 1e7:
        raise ValueError("not a cable's length")
    return metres


def _peer(neighbour: Row, port: Row) -> Peer | None:
    if device := neighbour.text("name"):
        return Peer(device, neighbour.text("port"))
    return described_peer(port.text("description"))
