"""A script for each host that sets up its NICs, and the NCCL settings for all."""

from collections.abc import Iterator

from railwright.devices.hosts import HostPort, host_ports
from railwright.devices.intended import routed_networks, switches_of
from railwright.devices.queueing import traffic_class
from railwright.exporters.base import Export, cannot_express, lines, to_supply
from railwright.exporters.caveats import no_configs
from railwright.exporters.faults import design_faults
from railwright.exporters.nic.nccl import nccl_settings
from railwright.exporters.nic.roce import RoceNic
from railwright.exporters.nic.routing import SCRIPT_HEAD, routing_commands
from railwright.fabric.transports import Roce
from railwright.planning.records import Blueprint, Planned


def export(planned: Planned) -> Export:
    blueprint, site, fabric = planned.blueprint, planned.blueprint.design.site, planned.blueprint.fabric
    machines, networks = host_ports(blueprint.design, fabric), routed_networks(fabric)
    nics = {each.name: RoceNic(each, site.dscp) for each in networks if isinstance(each.transport, Roce)}
    files = {f"{machine}.sh": _script(machine, ports, nics) for machine, ports in machines.items()}
    interfaces = [port.name for port in next(iter(machines.values()), []) if port.network is fabric.backend]
    return Export(
        {**files, "nccl.conf": lines(nccl_settings(site, fabric.backend, interfaces))},
        design_faults(site, switches_of(blueprint.design, fabric))
        + cannot_express(sentence for nic in nics.values() for sentence in nic.left_out())
        + cannot_express(_left_out(blueprint))
        + to_supply(_wanted(blueprint, bool(nics))),
    )


def _script(machine: str, ports: list[HostPort], nics: dict[str, RoceNic]) -> Iterator[str]:
    """Addresses come first, so that a QoS tool that fails leaves no rail without one."""
    yield from lines([*SCRIPT_HEAD, f"# The NICs of {machine}. Run it as root at each boot."])
    for number, port in enumerate(ports):
        yield from lines(["", f"# {port.name} leads to {port.switch}.", *routing_commands(number, port)])
    if roce_ports := [port for port in ports if port.network.name in nics]:
        yield from lines(["", "# cma_roce_tos fails unless this module is loaded.", "modprobe rdma_cm"])
    for port in roce_ports:
        yield from lines(["", f"# RoCE on {port.name}.", *nics[port.network.name].commands(port)])


def _left_out(blueprint: Blueprint) -> Iterator[str]:
    routed = routed_networks(blueprint.fabric)
    for network in blueprint.fabric.scale_out:
        if network not in routed:
            yield f"{no_configs(network)} Its NICs get no addresses or QoS here."
            continue
        if network.transport.kind not in ("roce", "tcp"):
            yield f"NICs on the {network.name} network get routes, but no {network.transport.kind} settings."
        if network.equipment.links_per_nic > 1:
            yield (
                f"Each of a NIC's links to the {network.name} network is an interface with its own address. Spreading "
                "a connection over them, as was simulated, is left to the NIC or to NCCL."
            )


def _wanted(blueprint: Blueprint, uses_roce: bool) -> Iterator[str]:
    site, fabric = blueprint.design.site, blueprint.fabric
    yield "Copy nccl.conf to /etc/nccl.conf on every server, and into containers."
    if uses_roce:
        yield "The scripts need NVIDIA NICs with DOCA-OFED, which has mlnx_qos and cma_roce_tos. Run them at each boot."
    if fabric.backend.transport.kind == "roce":
        yield "With NCCL before 2.21, set NCCL_IB_GID_INDEX to the v2 entry that show_gids lists with a NIC's address."
        yield f"Give jobs that use NVSHMEM the variable NVSHMEM_IB_TRAFFIC_CLASS={traffic_class(site.dscp.roce)}."
    for network in routed_networks(fabric):
        if network.name not in site.names.interfaces:
            first = "rail0" if network is fabric.backend else f"{network.name}0"
            yield f"Name the {network.name} interfaces from {first} on, or list yours in site.names.interfaces."
        if network.transport.kind == "tcp":
            yield f"Label TCP on the {network.name} network with DSCP {site.dscp.roce}, or switches will not mark it."
    if not site.names.rdma_devices and fabric.backend.transport.kind != "tcp":
        yield "List the backend's devices in site.names.rdma_devices. Otherwise NCCL uses every RDMA device it finds."
