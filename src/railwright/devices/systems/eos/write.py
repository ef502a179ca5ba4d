"""A DeviceConfig as an EOS startup config."""

from railwright.design.site import Site
from railwright.devices.model import DeviceConfig, Port
from railwright.devices.spellings import cage_lanes, eos_name
from railwright.devices.system import Written
from railwright.devices.systems import drafts
from railwright.devices.systems.drafts import Draft
from railwright.devices.systems.eos.read import SWITCHED_MTU
from railwright.devices.systems.eos.write_management import write_management
from railwright.devices.systems.eos.write_qos import has_deep_buffers, write_qos

_SPEEDS = {"1g", "10g", "25g", "40g", "50g-1", "50g-2", "100g-1", "100g-2", "100g-4", "200g-1", "200g-2", "200g-4"}
_SPEEDS |= {"400g-2", "400g-4", "400g-8", "800g-4", "800g-8", "1.6t-8"}
_FEC = {
    "rs": "error-correction encoding reed-solomon",
    "fc": "error-correction encoding fire-code",
    "none": "no error-correction encoding",
}


def write(device: DeviceConfig, site: Site) -> Written:
    draft = Draft()
    draft.add("service routing protocols model multi-agent", "!", f"hostname {device.hostname}", "!")
    if device.management:
        write_management(draft, device.management, site.management)
    for port, profile in zip(device.ports, write_qos(draft, device), strict=True):
        _port(draft, port, profile)
    if device.loopback:
        draft.add("interface Loopback0", f"   ip address {device.loopback}/32", "!")
    draft.add("ip routing", "!")
    _balancing(draft, device)
    _bgp(draft, device)
    drafts.note_tenants(draft, "EOS", device)
    draft.add("end")
    return draft.written()


def _speed(draft: Draft, port: Port) -> str | None:
    if not (port.speed_bps and port.slot):
        return None
    speed = drafts.speed_word(port.speed_bps)
    for word in (f"{speed}-{cage_lanes(port.slot, port.speed_bps) // port.slot.split}", speed):
        if word in _SPEEDS:
            return f"   speed {word}"
    draft.cannot_express.append(f"EOS has no speed {speed} in a cage of {port.slot.split} ports, so none is set.")
    return None


def _port(draft: Draft, port: Port, profile: str) -> None:
    description = drafts.description(port, eos_name)
    draft.add(
        f"interface {drafts.port_name(port, eos_name)}",
        description and f"   description {description}",
        "   no shutdown" if port.enabled else "   shutdown",
        f"   mtu {drafts.fitted_mtu(draft, 'EOS', port.mtu, SWITCHED_MTU)}" if port.mtu else None,
        *(f"   flowcontrol {way} on" for way in ("send", "receive") if port.qos.global_pause),
        _speed(draft, port),
        f"   {_FEC[port.fec]}" if port.fec else None,
        "   no switchport",
        f"   ip address {port.address}" if port.address else None,
        f"   service-profile {profile}",
        "!",
    )


def _balancing(draft: Draft, device: DeviceConfig) -> None:
    if device.balancing in (None, "ecmp"):
        return
    if has_deep_buffers(device):
        draft.cannot_express.append("Switches with deep buffers get no dynamic load balancing, so they hash flows.")
        return
    draft.add("ip hardware fib load-balance distribution dynamic", "!")
    draft.cannot_express.append(
        "EOS's dynamic load balancing is turned on with its own flowlet gap, not the design's."
        if device.balancing == "flowlet"
        else f"EOS's dynamic load balancing, which moves flowlets, stands in for per-packet {device.balancing} routing."
    )


def _bgp(draft: Draft, device: DeviceConfig) -> None:
    if not (bgp := device.bgp):
        return
    draft.add(
        f"router bgp {bgp.asn}",
        f"   router-id {bgp.router_id}" if bgp.router_id else None,
        "   bgp bestpath as-path multipath-relax",
        f"   maximum-paths {bgp.max_paths}" if bgp.max_paths else None,
        "   neighbor FABRIC peer group",
        "   neighbor FABRIC maximum-routes 0",
    )
    for neighbour in bgp.neighbours:
        peer = f"   neighbor {neighbour.address}"
        draft.add(f"{peer} peer group FABRIC", f"{peer} remote-as {neighbour.asn}")
    draft.add("   !", "   address-family ipv4", "      neighbor FABRIC activate")
    draft.add(*(f"      network {network}" for network in drafts.announced(device)), "!")
