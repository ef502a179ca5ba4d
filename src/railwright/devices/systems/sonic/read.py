"""A config_db.json, as a DeviceConfig."""

import re

from railwright.devices.lines import Line
from railwright.devices.model import DeviceConfig, Located
from railwright.devices.systems import values
from railwright.devices.systems.limits import Budget
from railwright.devices.systems.sonic.read_doubts import read_doubts
from railwright.devices.systems.sonic.read_interfaces import Interfaces
from railwright.devices.systems.sonic.read_lines import harmless_lines, has_unknown_tables, reject_unknown, statements
from railwright.devices.systems.sonic.read_management import read_management
from railwright.devices.systems.sonic.read_routing import read_routing
from railwright.devices.systems.sonic.tables import Tables, parse_tables

_SIGN = re.compile(
    r'"(DEVICE_METADATA|PORT|PORT_QOS_MAP|PFC_WD|WRED_PROFILE|BUFFER_PG|DSCP_TO_TC_MAP|MGMT_INTERFACE)'
    r'(?:\|[^"\n]{1,80})?"\s{0,80}:\s{0,80}\{'
)
_BRACKETS = re.compile(r'"\[[A-Z_]{1,40}\|')


def resemblance(text: str) -> int:
    return len(set(_SIGN.findall(text))) if text.lstrip("\ufeff \t\r\n").startswith("{") else 0


def read(text: str, name: str) -> DeviceConfig:
    return _read(text, name)[0]


def lines(text: str, name: str) -> list[Line]:
    return statements(_read(text, name)[1])


def _read(text: str, name: str) -> tuple[DeviceConfig, Tables]:
    tables = parse_tables(text.removeprefix("\ufeff"), name)
    metadata, budget = tables["DEVICE_METADATA"]["localhost"], Budget(name)
    interfaces = Interfaces(tables, budget)
    bgp, static_routes, tenants, doubts = read_routing(tables, interfaces, budget)
    management = read_management(tables)
    reject_unknown(tables)
    device = DeviceConfig(
        nos="sonic",
        hostname=metadata.text("hostname") or None,
        model=metadata.text("hwsku") or None,
        ports=interfaces.ports,
        loopback=interfaces.loopback.address.ip if interfaces.loopback else None,
        interfaces=interfaces.others,
        bgp=bgp,
        static_routes=static_routes,
        doubts=tuple(sorted({*doubts, *read_doubts(tables, interfaces, bgp)})),
        tenants=tenants,
        # Vendors' editions keep adaptive routing in tables of their own.
        balancing="ecmp" if bgp and not has_unknown_tables(tables) else None,
        buffer_bytes=interfaces.qos.pool_bytes,
        declares_roce=values.names_roce([Located(names={name: name for name in interfaces.qos.used_names})]),
        management=management,
        not_understood=tuple(sorted(set(tables.rejected.values()))),
        ignored=harmless_lines(tables),
        names={
            "pool": interfaces.qos.pool or "",
            "references": "brackets" if _BRACKETS.search(text) else "bare",
            "buffer_model": metadata.text("buffer_model"),
            "cables": next(iter(tables.fields("CABLE_LENGTH")), "AZURE"),
        },
        line=metadata.line,
        lines={"hostname": metadata.line_of("hostname")},
    )
    return device, tables
