"""A DeviceConfig, as `nv set` commands."""

import shlex
from collections.abc import Iterator

from railwright.design.site import Site
from railwright.devices.model import Bgp, DeviceConfig, Port
from railwright.devices.spellings import cumulus_name
from railwright.devices.system import Written
from railwright.devices.systems import drafts
from railwright.devices.systems.cumulus.read_interfaces import DEFAULT_MTU, FEC
from railwright.devices.systems.cumulus.release import OLDEST, Release
from railwright.devices.systems.cumulus.script import Script
from railwright.devices.systems.cumulus.statements import ON_FAILURE, ON_SUCCESS
from railwright.devices.systems.cumulus.write_management import write_management
from railwright.devices.systems.cumulus.write_qos import write_qos
from railwright.errors import InputError

_GIGABITS = (1, 10, 25, 40, 50, 100, 200, 400, 800)
_ADAPTIVE_BPS = (200e9, 400e9)
_SPLITS = (2, 4, 8)
_FEC_WORDS = {fec: word for word, fec in FEC.items()}


def write(device: DeviceConfig, site: Site) -> Written:
    script = Script(Release.of(site.cumulus_version))
    if script.release.minor < OLDEST:
        cause = f"NVUE has the QoS settings that a fabric needs only from 5.{OLDEST} on."
        raise InputError(cause, key=("site", "cumulus_version"))
    hardware = f" on {device.model}" if device.model else ""
    script.lines += [
        "#!/bin/bash",
        f"# {device.hostname}, for Cumulus Linux {site.cumulus_version}{hardware}.",
        "# Run this on the switch, review `nv config diff`, and then run `nv config apply --confirm`.",
        "# If a line fails, the script stops and discards its changes, so that no part is applied alone.",
        *ON_FAILURE,
    ]
    if device.hostname:
        script.set("system hostname", device.hostname)
    ports = {drafts.port_name(port, cumulus_name): port for port in device.ports}
    _write_ports(script, ports)
    write_qos(script, device, ports)
    _write_balancing(script, device, ports)
    if device.bgp:
        _write_bgp(script, device, device.bgp, {port.name: name for name, port in ports.items()})
    if device.management:
        write_management(script, device.management, site.management)
    script.lines += ["", ON_SUCCESS]
    return script.written()


def _write_ports(script: Script, ports: dict[str, Port]) -> None:
    script.section("Ports")
    cages = {f"swp{port.slot.cage}": (port.slot.split, port) for port in ports.values() if port.slot and port.slot.lane}
    script.set_ports((cage, setting) for cage, split in cages.items() for setting in _breakout(script, *split))
    script.set_ports((name, setting) for name, port in ports.items() for setting in _link(script, port))
    for name, port in ports.items():
        if description := drafts.description(port, cumulus_name):
            script.set(f"interface {name}", f"description {shlex.quote(description)}")
        if port.address:
            script.set(f"interface {name}", f"{script.release.ip} address {port.address}")
    script.set_ports((name, f"{script.release.vrf} {port.vrf}") for name, port in ports.items() if port.vrf)


def _breakout(script: Script, split: int, port: Port) -> Iterator[str]:
    if split not in _SPLITS:
        script.cannot_express.append(f"A cage splits into 2, 4 or 8 ports, so a split into {split} is left out.")
    elif (port.speed_bps or 0) * split >= 800e9:
        yield f"link breakout {split}x lanes-per-port {8 // split}"
    else:
        # A slower cage may have four lanes or eight, which the switch knows.
        yield f"link breakout {split}x"


def _link(script: Script, port: Port) -> Iterator[str]:
    yield "type swp"
    yield f"link state {'up' if port.enabled else 'down'}"
    if port.speed_bps and port.speed_bps / 1e9 in _GIGABITS:
        yield f"link speed {port.speed_bps / 1e9:g}G"
    elif port.speed_bps:
        script.cannot_express.append(f"NVUE has no speed of {port.speed_bps / 1e9:g}G, so those ports negotiate one.")
    if port.fec:
        yield f"link fec {_FEC_WORDS[port.fec]}"
    if port.mtu:
        yield f"link mtu {drafts.fitted_mtu(script, 'NVUE', port.mtu, DEFAULT_MTU)}"


def _write_balancing(script: Script, device: DeviceConfig, ports: dict[str, Port]) -> None:
    if device.balancing == "flowlet":
        script.cannot_express.append("NVUE has no flowlet switching, so switches hash each flow to one path.")
    if device.balancing == "spray":
        script.cannot_express.append("NVUE has no blind spraying, so switches use adaptive routing, packet by packet.")
    if device.balancing not in ("adaptive", "spray"):
        return
    able = [name for name, port in ports.items() if port.speed_bps in _ADAPTIVE_BPS]
    script.cannot_express += (
        f"Spectrum-4 has adaptive routing only at 200G and 400G, so ports of {speed_bps / 1e9:g}G hash each flow to "
        "one path."
        for speed_bps in sorted({port.speed_bps or 0 for port in ports.values()}.difference(_ADAPTIVE_BPS))
    )
    if able:
        script.section("Adaptive routing")
        script.set("router adaptive-routing", script.release.on)
        script.set_ports((name, f"router adaptive-routing {script.release.on}") for name in able)
        script.to_supply.append("Adaptive routing needs Spectrum-4 or later, and NICs that place data out of order.")


def _write_bgp(script: Script, device: DeviceConfig, bgp: Bgp, names: dict[str, str]) -> None:
    on, path = script.release.on, "vrf default router bgp"
    script.section("Routing")
    if device.loopback:
        script.set("interface lo", "type loopback", f"{script.release.ip} address {device.loopback}/32")
    script.set("router bgp", on, f"autonomous-system {bgp.asn}")
    if bgp.router_id:
        script.set("router bgp", f"router-id {bgp.router_id}")
    script.set(path, on, f"path-selection multipath aspath-ignore {'enabled' if on.startswith('state') else 'on'}")
    most_paths = 256 if script.release.minor >= 15 else 128
    paths = min(bgp.max_paths or most_paths, most_paths)
    if paths < (bgp.max_paths or 0):
        script.cannot_express.append(f"BGP uses at most {most_paths} equal paths, of the {bgp.max_paths} that exist.")
    script.set(f"{path} address-family ipv4-unicast", on, f"multipaths ebgp {paths}")
    script.set(f"{path} address-family ipv4-unicast network", *map(str, bgp.networks))
    if bgp.evpn:
        script.set(f"{path} address-family l2vpn-evpn", on)
    for neighbour in bgp.neighbours:
        session = f"{path} neighbor {neighbour.address or names[neighbour.port]}"
        script.set(
            session,
            f"type {'numbered' if neighbour.address else 'unnumbered'}",
            f"remote-as {neighbour.asn or 'external'}",
        )
        if bgp.evpn:
            script.set(session, f"address-family l2vpn-evpn {on}")
    if bgp.evpn:
        _write_tenants(script, device, bgp)


def _write_tenants(script: Script, device: DeviceConfig, bgp: Bgp) -> None:
    on = script.release.on
    script.section("Tenants")
    script.set("evpn", on)
    if device.tenants:
        script.set("nve vxlan", on, f"source address {device.loopback}")
        script.set("nve vxlan", "encapsulation dscp action copy", "decapsulation dscp action preserve")
    for tenant in device.tenants:
        script.set(f"vrf {tenant.vrf} evpn", on, f"vni {tenant.vni}", f"vlan {tenant.vlan}")
        script.set(f"vrf {tenant.vrf} router bgp", on, f"autonomous-system {bgp.asn}")
        family = f"vrf {tenant.vrf} router bgp address-family ipv4-unicast"
        script.set(family, on, f"route-export to-evpn {on}", *(f"network {network}" for network in tenant.networks))
