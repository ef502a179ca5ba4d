"""What a design simulates and no system's configs can carry."""

from collections.abc import Iterator

from railwright.caller import argument
from railwright.devices.intended import routed_networks
from railwright.devices.panels import Panels
from railwright.devices.tenancy import tenancy_of
from railwright.fabric.balancers import Spray
from railwright.fabric.network import Network
from railwright.fabric.transports import Roce, Uet
from railwright.planning.records import Blueprint
from railwright.results.records import Finding
from railwright.wording import inflected, listed

_MOST_FIXED_CAGES = 128
_TRANSPORTS = {
    "ideal": "has an ideal transport, which no hardware runs. Its switches get neither PFC nor ECN.",
    "ttpoe": "runs TTPoE, whose frames are not IP. Routed ports will not forward them.",
    "srd": "runs SRD, which only AWS's NICs speak. Its switches are set up for lossy IP.",
}


def no_configs(network: Network) -> str:
    if not network.graph.first_forwarder:
        return f"The {network.name} network has no switches."
    if network.transport.kind == "infiniband":
        opensm = argument("target", "opensm")
        return f"The {network.name} network is InfiniBand, which a subnet manager sets up. Use {opensm}."
    return f"The {network.name} network is a scheduled fabric, which its vendor's controller sets up as one switch."


def beyond_configs(blueprint: Blueprint) -> Iterator[str]:
    routed = routed_networks(blueprint.fabric)
    for network in blueprint.fabric.scale_out:
        if network in routed:
            yield from (f"The {network.name} network {rest}" for rest in _beyond(blueprint, network))
        else:
            yield no_configs(network)
    if blueprint.design.tenants and blueprint.fabric.backend not in routed:
        yield "Tenants are kept apart on the backend, so these files hold none."
    if blueprint.design.networks.management:
        yield "The management network is only counted, so its own switches get no configs."


def _beyond(blueprint: Blueprint, network: Network) -> Iterator[str]:
    transport, balancer = network.transport, network.balancer
    if transport.kind in _TRANSPORTS:
        yield _TRANSPORTS[transport.kind]
    if isinstance(transport, Uet):
        trimming = "packet trimming and " if transport.trimming else ""
        yield f"runs Ultra Ethernet. The configs hold its ECN thresholds, but not its {trimming}queue limit."
    if balancer.kind == "destination":
        yield "routes by destination, which BGP cannot. Its switches hash flows instead."
    if balancer.kind in ("reps", "multipath") or (isinstance(balancer, Spray) and balancer.entropy):
        yield f"leaves {balancer.kind} to its NICs, which must vary their UDP source port. Its switches only hash."
    if network.graph.port_names and not Panels(network).as_listed:
        yield (
            "has its ports numbered as in the cables export, so these files do not match its cabling. Its link table "
            "must name each switch port once, in one system's spelling, and its `switch` must break out as they do."
        )
    elif blueprint.design.networks.named()[network.name].topology.kind == "custom" and not network.graph.port_names:
        yield "has its ports numbered as in the cables export. Give yours as a_port and b_port in its link table."
    if network.equipment.links_per_nic > 1:
        yield "gives each of a NIC's links its own address, so switches do not move traffic to its other links."
    if network.graph.routes.entry_detour is not None and balancer.kind == "adaptive":
        yield "was simulated with detours through other groups. BGP uses only the shortest paths."
    if network.graph.routes.group_lane is not None and isinstance(transport, Roce) and transport.pfc:
        yield "was simulated with a second queue against PFC deadlock. With one, routes round a failure can deadlock."
    if blueprint.procurement.cabling[network.name].ports.number.max() > _MOST_FIXED_CAGES:
        yield "has switches as large as a chassis. Ports are numbered straight through, and not by line card."
    if (blueprint.procurement.cabling[network.name].ports.gang > 1).any():
        yield "has links that are faster than a port. Each is written as one port, the first of those that it takes."


def tenant_findings(blueprint: Blueprint) -> list[Finding]:
    """Who is left outside the tenants."""
    design, fabric = blueprint.design, blueprint.fabric
    if not design.tenants:
        return []
    backend, servers, said = fabric.backend, fabric.servers, []
    ethernet, owners = backend.transport.kind != "infiniband", tenancy_of(design, fabric).of_host
    if free := owners[: servers.nics].count(None) // servers.server.nics:
        where = "share the switches' own routing table, and so can reach the ends of tenants' tunnels"
        message = f"Servers in no tenant ({free:,} of {servers.count:,}) {where if ethernet else 'share a partition'}."
        said.append((message, "Put them in a tenant of their own, unless you trust them."))
    if spare := len(owners) - servers.nics - backend.equipment.parts.targets:
        message = f"Adapters that run no rank ({spare:,}) are in no tenant, and reach one another."
        said.append((message, "Check that none is in a tenant's server."))
    if ethernet and backend.equipment.parts.targets:
        message = "The storage targets are on the backend and in no tenant, so no tenant reaches them."
        said.append((message, "Give storage a network of its own, or leak routes between the VRFs."))
    if others := [each.name for each in fabric.scale_out if each is not backend]:
        shared = f"{listed(others)} {inflected(len(others), 'network')}"
        message = f"Tenants are kept apart on the backend only. They meet on the {shared}."
        said.append((message, "Separate them there by other means."))
    if servers.domain_size > servers.server.gpus:
        span = servers.domain_size // servers.server.gpus * servers.server.nics
        if any(len(set(owners[first : min(first + span, servers.nics)])) > 1 for first in range(0, servers.nics, span)):
            message = "Tenants share a scale-up domain, which no switch of the backend can divide."
            said.append((message, f"Give each tenant whole domains of {span // servers.server.nics} servers."))
    return [Finding(rule="tenant-gap", severity="warning", message=message, fix=fix) for message, fix in said]
