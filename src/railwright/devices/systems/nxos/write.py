"""A DeviceConfig as an NX-OS startup config, for the Nexus 9000."""

from railwright.design.site import Site
from railwright.devices.model import DeviceConfig, Port
from railwright.devices.spellings import nxos_name
from railwright.devices.system import Written
from railwright.devices.systems import drafts, ranges
from railwright.devices.systems.drafts import Draft
from railwright.devices.systems.nxos.write_management import write_management
from railwright.devices.systems.nxos.write_qos import LARGEST_MTU, write_qos

_FEC = {"rs": "rs-fec", "fc": "fc-fec", "none": "off"}
_GAPS_US = range(1, 2_000_001)
"""On Cloud Scale chips."""
_SILICON_ONE_GAP_US = 1024
_DLB_PORTS = 63
"""An estimate of the most that a Cloud Scale chip balances."""


def write(device: DeviceConfig, site: Site) -> Written:
    draft = Draft()
    draft.add(f"hostname {device.hostname}", "feature bgp", "feature lldp", "!")
    if device.management:
        write_management(draft, device.management, site.management)
    bindings = write_qos(draft, device)
    _breakouts(draft, device)
    for port, lines in zip(device.ports, bindings, strict=True):
        _port(draft, port, lines)
    if device.loopback:
        draft.add("interface loopback0", f"  ip address {device.loopback}/32", "!")
    _balancing(draft, device)
    _bgp(draft, device)
    drafts.note_tenants(draft, "NX-OS", device)
    return draft.written()


def _breakouts(draft: Draft, device: DeviceConfig) -> None:
    cages: dict[str, set[int]] = {}
    for port in device.ports:
        if port.slot and port.slot.lane and port.speed_bps:
            cages.setdefault(f"{drafts.speed_word(port.speed_bps)}-{port.slot.split}x", set()).add(port.slot.cage)
    for mode, numbers in cages.items():
        draft.add(f"interface breakout module 1 port {ranges.condense(numbers)} map {mode}", "!")


def _port(draft: Draft, port: Port, bindings: list[str]) -> None:
    description = drafts.description(port, nxos_name)
    # From 200G on, Reed-Solomon is part of the link's standard, and the switch picks the code.
    chosen = port.fec and (port.speed_bps or 0) < 200e9
    draft.add(
        f"interface {drafts.port_name(port, nxos_name)}",
        description and f"  description {description}",
        "  no switchport",
        f"  speed {port.speed_bps / 1e6:.0f}" if port.speed_bps else None,
        f"  fec {_FEC[port.fec]}" if port.fec and chosen else None,
        f"  mtu {drafts.fitted_mtu(draft, 'NX-OS', port.mtu, LARGEST_MTU)}" if port.mtu else None,
        *(f"  {line}" for line in bindings),
        f"  ip address {port.address}" if port.address else None,
        "  no shutdown" if port.enabled else "  shutdown",
        "!",
    )


def _balancing(draft: Draft, device: DeviceConfig) -> None:
    between = [drafts.port_name(port, nxos_name) for port in device.ports if not port.to_host]
    if device.balancing in (None, "ecmp") or not between:
        return
    draft.add("hardware profile dlb", f"  dlb-interface {','.join(between)}")
    if device.balancing == "flowlet":
        draft.add("  mode flowlet")
        if device.flowlet_gap_s:
            gap_us = drafts.flowlet_gap_us(draft, "NX-OS", device.flowlet_gap_s, _GAPS_US)
            draft.add(f"  flowlet-aging {gap_us}")
            if gap_us > _SILICON_ONE_GAP_US:
                draft.cannot_express.append(
                    f"A Silicon One Nexus refuses a flowlet gap over {_SILICON_ONE_GAP_US:,} microseconds."
                )
    else:
        draft.add("  mode per-packet")
    if device.balancing == "spray":
        draft.cannot_express.append("NX-OS sends each packet by the least loaded link, which stands in for spraying.")
    draft.add("!")
    draft.to_supply.append(
        "Dynamic load balancing needs NX-OS 10.5(1), a reload, and one mac-address for the whole fabric under "
        "hardware profile dlb."
    )
    if len(between) > _DLB_PORTS or any(port.slot and port.slot.lane for port in device.ports if not port.to_host):
        draft.to_supply.append(
            f"A check that your model takes breakout ports, and more than {_DLB_PORTS} ports, in dlb-interface. "
            "If it refuses the line, it balances by ECMP."
        )


def _bgp(draft: Draft, device: DeviceConfig) -> None:
    if not (bgp := device.bgp):
        return
    draft.add(
        f"router bgp {bgp.asn}",
        f"  router-id {bgp.router_id}" if bgp.router_id else None,
        "  bestpath as-path multipath-relax",
        "  address-family ipv4 unicast",
        *(f"    network {network}" for network in drafts.announced(device)),
        f"    maximum-paths {bgp.max_paths}" if bgp.max_paths else None,
        "  template peer FABRIC",
        "    address-family ipv4 unicast",
    )
    for neighbour in bgp.neighbours:
        draft.add(f"  neighbor {neighbour.address}", "    inherit peer FABRIC", f"    remote-as {neighbour.asn}")
