"""OpenSM's options, the roots of its tree, and partitions."""

from collections import defaultdict
from collections.abc import Iterator

from railwright.devices.tenancy import Tenancy, tenancy_of
from railwright.exporters.base import Export, cannot_express, lines, to_supply
from railwright.exporters.caveats import tenant_findings
from railwright.exporters.subnets import Subnet, subnets_of
from railwright.formats.table import table_text
from railwright.planning.records import Blueprint, Planned

FOLDER = "/etc/opensm"
FIRST_PREFIX = 0xFE80_0000_0000_0000
FIRST_ROUTED_PREFIX = 0xFEC0_0000_0000_0000  # Site-local, since routers do not forward link-local GIDs.
NO_TENANT_KEY = 0x7FFE


def export(planned: Planned) -> Export:
    blueprint, design, fabric = planned.blueprint, planned.blueprint.design, planned.blueprint.fabric
    subnets, files = subnets_of(blueprint), dict[str, list[str]]()
    divided = design.tenants and any(subnet.network is fabric.backend for subnet in subnets)
    tenancy = tenancy_of(design, fabric) if divided else None
    for subnet in subnets:
        top = max(switch.tier for switch in subnet.switches)
        contents = {
            "opensm.conf": _options(subnet),
            "root-guids.conf": (f"{switch.guid:#018x}" for switch in subnet.switches if switch.tier == top),
            "partitions.conf": _partitions(subnet, tenancy if subnet.network is fabric.backend else None),
            "switch-names.conf": (f'{switch.guid:#018x} "{switch.name}"' for switch in subnet.switches),
        }
        files |= {subnet.prefix + name: lines(rows) for name, rows in contents.items()}
    if ports := list(_router_ports(subnets)):
        files["router-ports.csv"] = list(
            table_text(["router", "port", "swid", "subnet"], [list(zip(*ports, strict=True))])
        )
    left_out = [sentence for subnet in subnets for sentence in _left_out(subnet)]
    if design.tenants and not divided:
        left_out.append("Tenants are kept apart on the backend, which is not InfiniBand. These subnets join them.")
    findings = tenant_findings(blueprint) if divided else []
    return Export(files, findings + cannot_express(left_out) + to_supply(_wanted(blueprint, subnets, bool(divided))))


def _options(subnet: Subnet) -> list[str]:
    return [
        "# Where ftree gives up and updn does not stand behind it, OpenSM takes minhop, which can deadlock.",
        f"routing_engine {'updn' if _is_meshed(subnet) else 'ftree,updn'}",
        f"root_guid_file {FOLDER}/{subnet.prefix}root-guids.conf",
        f"partition_config_file {FOLDER}/{subnet.prefix}partitions.conf",
        f"node_name_map_name {FOLDER}/{subnet.prefix}switch-names.conf",
        f"subnet_prefix {(FIRST_ROUTED_PREFIX if subnet.is_routed else FIRST_PREFIX) + subnet.number:#x}",
        "part_enforce both",
    ]


def _router_ports(subnets: list[Subnet]) -> Iterator[tuple[str, str, str, str]]:
    for subnet in subnets:
        for swid in filter(None, (switch.swid for switch in subnet.switches)):
            yield from ((swid.router, port, swid.name, subnet.name) for port in swid.ports)


def _is_meshed(subnet: Subnet) -> bool:
    """Given roots, ftree accepts links within a tier, though it is not made for them."""
    return any(peer.tier == switch.tier for switch in subnet.switches for _, peer, _ in switch.links)


def _partitions(subnet: Subnet, tenancy: Tenancy | None) -> Iterator[str]:
    """Limited members reach only full ones. A tenant's key comes first in its ports' tables, where NCCL looks."""
    if not tenancy:
        yield "Default=0x7fff, ipoib : ALL=full;"
        return
    yield "Default=0x7fff, ipoib : ALL=limited, ALL_SWITCHES=full, SELF=full;"
    members, targets = defaultdict(list), set(subnet.network.equipment.target_hosts.tolist())
    for host in subnet.hosts:
        if host.node in targets:
            yield f"Default=0x7fff : {host.guid:#018x}=full;  # {host.name}"
        else:
            members[tenancy.of_host[host.node]].append(host)
    for tenant, hosts in members.items():
        yield f"\n{tenant or '_others'}={tenancy.ids[tenant] if tenant else NO_TENANT_KEY:#06x}, indx0, ipoib :"
        yield from (f"    {each.guid:#018x}=full{';' if each is hosts[-1] else ','}  # {each.name}" for each in hosts)


def _left_out(subnet: Subnet) -> Iterator[str]:
    network, name = subnet.network, f"The {subnet.network.name} network"
    if _is_meshed(subnet):
        yield f"{name} is no fat tree, so updn will route it, and may leave some shortest paths unused."
    elif network.balancer.kind != "destination" and len(subnet.switches) > 1:
        advice = " NVIDIA's OpenSM adapts with routing_engine ar_updn." if network.balancer.kind == "adaptive" else ""
        yield (
            f"{name} was simulated with load_balancing: {network.balancer.kind}, but ftree gives each destination one "
            f"path, as load_balancing: destination does.{advice}"
        )
    if subnet.is_routed:
        yield (
            f"{name}'s subnets are joined by routers. These files bring each subnet up alone. Traffic between them "
            "needs NVIDIA's OpenSM or UFM, with router support and a range of floating LIDs (FLIDs) for each subnet."
        )
    parts = network.equipment.parts
    if (switch := max(parts.leaf, parts.spine, key=lambda each: each.chips)).chips > 1:
        yield (
            f"A subnet manager sees {switch.chips} switches in a {switch.label}, and these files name one. Add the "
            "top tier's other GUIDs to the roots. XDR also needs NVIDIA's OpenSM, with routing_engine ar_updn."
        )
    if network.reduces:
        yield f"{name} sums data in its switches (SHARP), which needs NVIDIA's aggregation manager."


def _wanted(blueprint: Blueprint, subnets: list[Subnet], divided: bool) -> Iterator[str]:
    if not blueprint.design.site.guids:
        yield "The GUIDs are stand-ins that match the ibsim export. For real switches, list yours in site.guids."
    yield f"Copy the files to {FOLDER}. Choose m_key, sm_key and sa_key, and add them to the options."
    if len(subnets) > 1:
        yield f"There are {len(subnets)} subnets. Run one OpenSM for each, with -F for its options and -g for its port."
    if any(switch.swid for subnet in subnets for switch in subnet.switches):
        yield "Before any subnet manager starts, give each router its profile and its ports' subnets: router-ports.csv."
    if divided:
        yield "Run OpenSM on a machine of no tenant, because every host can reach its port."
