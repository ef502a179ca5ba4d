"""A DeviceConfig, as a whole config_db.json."""

import re
from functools import cache, partial

from railwright.design.site import Site
from railwright.devices.model import DeviceConfig, Port
from railwright.devices.peers import describe
from railwright.devices.system import Written
from railwright.devices.systems.drafts import fitted_mtu
from railwright.devices.systems.sonic.draft import TableDraft
from railwright.devices.systems.sonic.panel import Panel, panel_of
from railwright.devices.systems.sonic.write_buffers import write_buffers
from railwright.devices.systems.sonic.write_management import write_management
from railwright.devices.systems.sonic.write_qos import write_qos
from railwright.devices.systems.sonic.write_routing import write_routing

LARGEST_MTU = 9216
_REPLACED = re.compile(
    "ACL_(RULE|TABLE)|BGP_(?!DEVICE).*|BUFFER_(PG|QUEUE|PORT_.*)|CABLE_LENGTH|DEVICE_NEIGHBOR.*|GNMI|PFC_WD.*|QUEUE"
    "|(LOOPBACK_|MGMT_)?INTERFACE|PORT_QOS_MAP|PORTCHANNEL.*|REST_SERVER|RESTAPI|SNMP_COMMUNITY|STATIC_ROUTE|TELEMETRY"
    "|VLAN.*|VRF|VXLAN_.*|DHCP_RELAY|SNMP_TRAP_CONFIG|AS_PATH_SET|ROUTE_(MAP.*|REDISTRIBUTE)"
)
"""Tables that describe another network, such as the sample one that a switch comes with."""


def write(device: DeviceConfig, site: Site) -> Written:
    panel = panel_of(site, device.role)
    draft = TableDraft(panel.factory)
    for table, rows in panel.factory.items():
        if not _REPLACED.fullmatch(table):
            draft.tables[table] = {key: dict(row) for key, row in rows.items()}
    _write_metadata(draft, device)
    ports = _write_ports(draft, device, panel, site)
    write_qos(draft, device, ports)
    write_buffers(draft, device, ports)
    write_routing(draft, device, ports, site.sonic_version)
    if device.management:
        write_management(draft, device.management, site.management, site.sonic_version)
    if device.balancing not in (None, "ecmp"):
        draft.cannot_express.append(
            f"Community SONiC has no {device.balancing} load balancing, so switches hash each flow to one path."
        )
    return draft.written()


def _write_metadata(draft: TableDraft, device: DeviceConfig) -> None:
    draft.put("DEVICE_METADATA", "localhost", hostname=device.hostname)
    metadata = draft.tables["DEVICE_METADATA"]["localhost"]
    # Each switch fills in its own when it loads the file.
    metadata.pop("mac", None)
    metadata.setdefault("type", "LeafRouter")
    if device.model and metadata.setdefault("hwsku", device.model) != device.model:
        draft.cannot_express.append(f"The HwSKU is the factory config's, whose lanes are used, and not {device.model}.")
    if not draft.factory:
        draft.to_supply.append(
            "Each role's factory config_db.json, in site.factory_configs. Without it, port names, lanes and buffer"
            " pools are guesses, and a switch may not match them."
        )


def _write_ports(draft: TableDraft, device: DeviceConfig, panel: Panel, site: Site) -> dict[str, Port]:
    """Gives the ports by their names here."""
    ports, panels, cages = {}, cache(partial(panel_of, site)), dict[int, list[str]]()
    for row in draft.tables["PORT"].values():
        row["admin_status"] = "down"
    for port in device.ports:
        name, speed_bps = port.name, port.speed_bps or 0
        if port.slot:
            if port.slot.cage not in cages:
                cages[port.slot.cage] = _write_cage(draft, panel, port)
            name = cages[port.slot.cage][max(port.slot.lane - 1, 0)]
        ports[name], description = port, port.description
        if peer := port.peer:
            far_end = panels(peer.role).name(peer.slot, speed_bps) if peer.slot else peer.port
            description = describe(peer.device, far_end)
            draft.put("DEVICE_NEIGHBOR", name, name=peer.device, port=far_end)
            if port.to_host is not None:
                draft.put("DEVICE_NEIGHBOR_METADATA", peer.device, type="Server" if port.to_host else "LeafRouter")
        draft.put(
            "PORT",
            name,
            admin_status="up" if port.enabled else "down",
            speed=round(speed_bps / 1e6) or None,
            fec=port.fec,
            mtu=port.mtu and fitted_mtu(draft, "SONiC", port.mtu, LARGEST_MTU),
            description=description or None,
        )
    return ports


def _write_cage(draft: TableDraft, panel: Panel, port: Port) -> list[str]:
    assert port.slot
    rows = panel.ports(port.slot, port.speed_bps or 0)
    before = panel.cages[port.slot.cage - 1] if panel.factory else []
    if list(rows) != before:
        for table in draft.tables.values():
            for name in before:
                table.pop(name, None)
        for name, row in rows.items():
            draft.put("PORT", name, row, admin_status="down", speed=round((port.speed_bps or 0) / 1e6) or None)
        if before:
            draft.cannot_express.append(
                "Cages are split further than in the factory config. Split them on each switch before loading, with"
                " `config interface breakout` or another HwSKU."
            )
    return list(rows)
