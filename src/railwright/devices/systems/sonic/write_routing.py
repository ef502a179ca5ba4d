"""Addresses and BGP, in the tables that frrcfgd turns into FRR's config. With tenants, BGP is in that config."""

from railwright.devices.model import Bgp, DeviceConfig, Port
from railwright.devices.systems.frr.write import bgp_rows, vrf_rows
from railwright.devices.systems.sonic.draft import TableDraft
from railwright.devices.systems.sonic.releases import BOOTS_FROM_TEMPLATES

_MOST_PATHS = 256
_EVERYTHING = "EVERYTHING"
_FPM = ("no fpm use-next-hop-groups", "fpm address 127.0.0.1")
"""As in SONiC's own template. Without them zebra sends no route to the chip."""


def _vrf(tenant: str) -> str:
    return f"Vrf_{tenant}"


def write_routing(draft: TableDraft, device: DeviceConfig, ports: dict[str, Port], release: str) -> None:
    for name, port in ports.items():
        if port.address:
            draft.put("INTERFACE", name, vrf_name=port.vrf and _vrf(port.vrf))
            draft.put("INTERFACE", f"{name}|{port.address}")
    if device.loopback:
        draft.put("LOOPBACK_INTERFACE", "Loopback0")
        draft.put("LOOPBACK_INTERFACE", f"Loopback0|{device.loopback}/32")
    if not (bgp := device.bgp):
        return
    if (bgp.max_paths or 0) > _MOST_PATHS:
        draft.cannot_express.append(f"BGP uses at most {_MOST_PATHS} equal paths, of the {bgp.max_paths} that exist.")
    # The YANG models lack the fields that EVPN needs.
    mode = "split-unified" if bgp.evpn else "unified"
    draft.put(
        "DEVICE_METADATA", "localhost", bgp_asn=bgp.asn, docker_routing_config_mode=mode, frr_mgmt_framework_config=True
    )
    if bgp.evpn:
        _write_tunnels(draft, device)
        draft.routing = _frr_config(device, bgp)
    else:
        _write_bgp(draft, bgp, {port.name: name for name, port in ports.items()})
        if release >= BOOTS_FROM_TEMPLATES:
            draft.put("DEVICE_METADATA", "localhost", use_template_render_for_restore=False)


def _frr_config(device: DeviceConfig, bgp: Bgp) -> str:
    """It names no port, as the tables set the addresses and VRFs."""
    tenants = [tenant.changed(vrf=_vrf(tenant.vrf)) for tenant in device.tenants]
    rows = ["frr defaults datacenter", f"hostname {device.hostname}", "log syslog informational", "log facility local4"]
    rows += ["service integrated-vtysh-config", *_FPM, "!", *vrf_rows(tenants), *bgp_rows(bgp, tenants, _MOST_PATHS)]
    return "\n".join(rows) + "\n"


def _write_bgp(draft: TableDraft, bgp: Bgp, names: dict[str, str]) -> None:
    draft.put("BGP_GLOBALS", "default", local_asn=bgp.asn, router_id=bgp.router_id, load_balance_mp_relax=True)
    draft.put("BGP_GLOBALS_AF", "default|ipv4_unicast", max_ebgp_paths=min(bgp.max_paths or _MOST_PATHS, _MOST_PATHS))
    for network in bgp.networks:
        draft.put("BGP_GLOBALS_AF_NETWORK", f"default|ipv4_unicast|{network}")
    # A family's own `admin_status` must be `up` for the YANG models, which before 202505 turns it off.
    draft.put("BGP_GLOBALS", "default", default_ipv4_unicast=True)
    # FRR passes no route over eBGP without a policy, and these tables cannot turn that rule off. Up to 202505 the
    # YANG check fails on a neighbour's route map, so the policy is a filter list.
    draft.put("AS_PATH_SET", _EVERYTHING, as_path_set_member=[".*"])
    for neighbour in bgp.neighbours:
        key = f"default|{neighbour.address or names[neighbour.port]}"
        draft.put("BGP_NEIGHBOR", key, asn=neighbour.asn, peer_type=None if neighbour.asn else "external")
        draft.put("BGP_NEIGHBOR", key, admin_status="up", keepalive=3, holdtime=9)
        draft.put("BGP_NEIGHBOR_AF", f"{key}|ipv4_unicast", filter_list_in=_EVERYTHING, filter_list_out=_EVERYTHING)


def _write_tunnels(draft: TableDraft, device: DeviceConfig) -> None:
    if not device.tenants:
        return
    draft.put("VXLAN_TUNNEL", "vtep", src_ip=device.loopback)
    draft.put("VXLAN_EVPN_NVO", "nvo", source_vtep="vtep")
    for tenant in device.tenants:
        vrf, vlan = _vrf(tenant.vrf), f"Vlan{tenant.vlan}"
        draft.put("VRF", vrf, vni=tenant.vni)
        draft.put("VLAN", vlan, vlanid=tenant.vlan)
        draft.put("VLAN_INTERFACE", vlan, vrf_name=vrf)
        draft.put("VXLAN_TUNNEL_MAP", f"vtep|map_{tenant.vni}_{vlan}", vlan=vlan, vni=tenant.vni)
    draft.cannot_express.append(
        "No table says that VXLAN copies DSCP to the outer header. Check that the chip does, or RoCE becomes lossy."
    )
