"""A DeviceConfig as Junos `set` lines, for the QFX5000 series."""

from railwright.design.site import Site
from railwright.devices.model import DeviceConfig, Port, Slot
from railwright.devices.spellings import junos_name
from railwright.devices.system import Written
from railwright.devices.systems import drafts
from railwright.devices.systems.drafts import Draft
from railwright.devices.systems.junos.platform import Platform
from railwright.devices.systems.junos.read_interfaces import HEADER_BYTES
from railwright.devices.systems.junos.write_management import write_management
from railwright.devices.systems.junos.write_qos import LARGEST_FRAME, write_qos

_FEC = {"rs": "fec91", "fc": "fec74", "none": "none"}
_GAPS_US = range(16, 32_768)
_WIDTHS = (16, 32, 64, 128)
_EVOLVED_WIDTHS = (*_WIDTHS, 256, 512)


def write(device: DeviceConfig, site: Site) -> Written:
    draft, platform = Draft(), Platform((device.model or "").upper(), site.junos_version)
    draft.add(f"set system host-name {device.hostname}")
    if device.management:
        write_management(draft, device.management, site.management, platform.is_evolved)
    cages = {port.slot.cage: port for port in device.ports if port.slot}
    for port in cages.values():
        draft.add(*_cage(platform, port))
    for port in device.ports:
        _port(draft, port)
    draft.add(f"set interfaces lo0 unit 0 family inet address {device.loopback}/32" if device.loopback else None)
    write_qos(draft, device, platform, [drafts.port_name(port, junos_name) for port in device.ports])
    _balancing(draft, device)
    _bgp(draft, device, _EVOLVED_WIDTHS if platform.is_evolved else _WIDTHS)
    drafts.note_tenants(draft, "Junos", device)
    draft.add("set protocols lldp interface all")
    return draft.written()


def _cage(platform: Platform, port: Port) -> list[str]:
    if not (port.slot and port.speed_bps):
        return []
    speed, (cage, lane, split) = drafts.speed_word(port.speed_bps), port.slot
    chassis = f"set chassis fpc 0 pic 0 port {cage - 1}"
    if not platform.is_evolved:
        return [f"{chassis} {'channel-speed' if lane else 'speed'} {speed}"]
    place = chassis if platform.model.startswith("QFX5220") else f"set interfaces {junos_name(Slot(cage))}"
    return [f"{place} number-of-sub-ports {split}" if lane else "", f"{place} speed {speed}"]


def _port(draft: Draft, port: Port) -> None:
    place, description = f"set interfaces {drafts.port_name(port, junos_name)}", drafts.description(port, junos_name)
    mtu = port.mtu and drafts.fitted_mtu(draft, "Junos", port.mtu, LARGEST_FRAME - HEADER_BYTES)
    # From 200G on, Reed-Solomon is part of the link's standard, and the switch picks the code.
    chosen = (port.speed_bps or 0) < 200e9
    draft.add(
        description and f'{place} description "{description}"',
        None if port.enabled else f"{place} disable",
        f"{place} mtu {mtu + HEADER_BYTES}" if mtu else None,
        f"{place} ether-options fec {_FEC[port.fec]}" if port.fec and chosen else None,
        f"{place} ether-options flow-control" if port.qos.global_pause else None,
        f"{place} unit 0 family inet address {port.address}" if port.address else None,
    )


def _balancing(draft: Draft, device: DeviceConfig) -> None:
    if device.balancing in (None, "ecmp"):
        return
    dlb = "set forwarding-options enhanced-hash-key ecmp-dlb"
    if device.balancing != "flowlet":
        draft.add(f"{dlb} per-packet")
    elif device.flowlet_gap_s:
        gap_us = drafts.flowlet_gap_us(draft, "Junos", device.flowlet_gap_s, _GAPS_US)
        draft.add(f"{dlb} flowlet inactivity-interval {gap_us}")
    else:
        draft.add(f"{dlb} flowlet")
    draft.add(f"{dlb} ether-type ipv4")
    if device.balancing == "spray":
        draft.cannot_express.append("Junos sends each packet by the least loaded link, which stands in for spraying.")


def _bgp(draft: Draft, device: DeviceConfig, widths: tuple[int, ...]) -> None:
    if not (bgp := device.bgp):
        return
    policy, group = "set policy-options policy-statement", "set protocols bgp group FABRIC"
    if bgp.max_paths:
        width = next((width for width in widths if width >= bgp.max_paths), widths[-1])
        draft.add(f"set chassis maximum-ecmp {width}")
        if width < bgp.max_paths:
            draft.cannot_express.append(f"Junos is set to {width} equal-cost paths, of the design's {bgp.max_paths}.")
        if width > _WIDTHS[-1]:
            draft.cannot_express.append(f"Junos takes {width} equal-cost paths, but not on every model. Check yours.")
    draft.add(
        *(f"{policy} ANNOUNCE term own from route-filter {network} exact" for network in drafts.announced(device)),
        f"{policy} ANNOUNCE term own from protocol direct",
        f"{policy} ANNOUNCE term own then accept",
        f"{policy} ECMP then load-balance per-packet",
        f"set routing-options router-id {bgp.router_id}" if bgp.router_id else None,
        f"set routing-options autonomous-system {bgp.asn}",
        "set routing-options forwarding-table export ECMP",
        f"{group} type external",
        f"{group} export ANNOUNCE",
        f"{group} multipath multiple-as",
        *(f"{group} neighbor {neighbour.address} peer-as {neighbour.asn}" for neighbour in bgp.neighbours),
    )
