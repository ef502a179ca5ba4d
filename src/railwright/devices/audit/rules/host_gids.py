"""Whether the GID that a job uses is one that routers forward: RoCEv2, with the NIC's IP address."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from railwright.devices.audit.context import AuditContext
from railwright.devices.audit.hosts.fixes import in_rdma_cm
from railwright.devices.audit.hosts.model import Gid, HostConfig
from railwright.devices.audit.inventory import Host
from railwright.devices.audit.rules.host_context import OtherFiles, backend_kind
from railwright.devices.audit.verdicts import Unknown, Verdict, Violation
from railwright.results.records import Severity

_V1 = "RoCEv1 has no IP header, so it crosses no router and carries neither DSCP nor ECN."
_LINK_LOCAL = "No router forwards a link-local address, so connections time out."
_GidTable = dict[int, Gid]


class _Fault(NamedTuple):
    what: str
    consequence: str
    is_certain: bool = True


def unroutable(context: AuditContext) -> Iterator[Verdict]:
    if not context.hosts or backend_kind(context) == "infiniband":
        return
    is_routed = _is_routed(context)
    is_roce = is_routed is not None or any(host.config.shows_roce for host in context.hosts)
    with_tables = OtherFiles(context.hosts, lambda config: config.gids)
    with_vendors = OtherFiles(context.hosts, lambda config: config.vendors)
    for host in (host for host in context.hosts if not host.config.shows_infiniband):
        config = host.config
        yield from _version_one(host, "error" if is_routed else "warning")
        if is_routed and config.gids and not any(gid.is_routable for gid in config.gids):
            message = f"No RDMA device has a RoCEv2 GID with a routable address. {_LINK_LOCAL}"
            yield Violation(host, config.gids[0].line, "warning", message, "Give each RoCE interface its IP address.")
        for name in sorted(name for name in config.unresolved if name.endswith("_GID_INDEX")):
            yield Unknown(host, f"the file does not show the value of {name}")
        for name in (name for name in config.variables if name.endswith("_GID_INDEX")):
            tables = _tables(config, [config] if config.gids else with_tables.beside(host), name)
            vendors = config.vendors or {vendor for each in with_vendors.beside(host) for vendor in each.vendors}
            for index, line in config.variables[name]:
                fault = _in_tables(index, tables) if tables else _by_convention(index, "AMD" in vendors, bool(vendors))
                if fault and is_roce and not (is_routed is False and fault.consequence == _LINK_LOCAL):
                    is_error = fault.is_certain and is_routed
                    message = f"{name} is {index}, a GID that {fault.what}. {fault.consequence}"
                    yield Violation(host, line, "error" if is_error else "warning", message, *_fix(name, tables))
                elif fault or not tables:
                    yield Unknown(host, f"{name} is checked only beside show_gids' output and a routed fabric")


def _is_routed(context: AuditContext) -> bool | None:
    """None if there is no fabric to tell by."""
    if backend_kind(context) == "roce":
        return True
    if not context.roce_ports:
        return None
    return any(switch.config.bgp or any(port.address for port in ports) for switch, ports in context.roce_ports.items())


def _version_one(host: Host, severity: Severity) -> Iterator[Violation]:
    for name, settings in host.config.variables.items():
        for version, line in settings:
            if name.endswith("_ROCE_VERSION_NUM") and version == 1:
                message = f"{name} is 1, which picks a RoCEv1 GID. {_V1}"
                yield Violation(host, line, severity, message, "Use RoCEv2.", [f"{name}=2"])
    for version, line in host.config.cm_version:
        if version == 1:
            commands = in_rdma_cm("default_roce_mode", "RoCE v2")
            yield Violation(host, line, severity, f"RDMA-CM uses a RoCEv1 GID. {_V1}", "Use RoCEv2.", commands)


def _tables(job: HostConfig, shown: list[HostConfig], variable: str) -> list[_GidTable]:
    """Of the devices that the job names, or else of those that have an address."""
    tables: list[_GidTable] = []
    for config in shown:
        by_device: dict[str, list[_GidTable]] = defaultdict(lambda: [{}])
        for gid in config.gids:
            # A log of several hosts has each device several times.
            if gid.number in by_device[gid.device][-1]:
                by_device[gid.device].append({})
            by_device[gid.device][-1][gid.number] = gid
        for device, own in by_device.items():
            if variable.startswith("NCCL_") and job.rdma_devices:
                tables += own if any(_selects(each.value, device) for each in job.rdma_devices) else []
            else:
                tables += own
    addressed = [table for table in tables if any(gid.is_routable for gid in table.values())]
    names_exactly = variable.startswith("NCCL_") and any("," in each.value for each in job.rdma_devices)
    return tables if names_exactly else addressed or tables


def _selects(listed: str, device: str) -> bool:
    """NCCL_IB_HCA lists prefixes. `^` excludes them, and `=` makes them whole names."""
    names = [each.partition(":")[0] for each in listed.lstrip("^=").split(",")]
    matches = device in names if listed.removeprefix("^").startswith("=") else device.startswith(tuple(names))
    return matches != listed.startswith("^")


def _in_tables(index: int, tables: list[_GidTable]) -> _Fault | None:
    gids = [table.get(index) for table in tables]
    if any(gid and gid.version == 1 for gid in gids):
        return _Fault("show_gids lists as RoCEv1", _V1)
    if any(gid and gid.is_link_local for gid in gids):
        return _Fault("show_gids lists as link-local", _LINK_LOCAL)
    if None in gids:
        return _Fault("show_gids does not list for every device", "Queue pairs cannot be set up there.")
    return None


def _by_convention(index: int, is_pollara: bool, knows_vendor: bool) -> _Fault | None:
    """Linux lists the link-local address first, and each address once for each version of RoCE that the NIC has.

    NVIDIA's and Broadcom's NICs have both versions. AMD's have only RoCEv2.
    """
    if index == 0:
        if is_pollara:
            return _Fault("is link-local", _LINK_LOCAL)
        return _Fault("is link-local, and on most NICs RoCEv1", _V1)
    if index == 1 and not is_pollara:
        return _Fault("is link-local on NVIDIA's and Broadcom's NICs", _LINK_LOCAL, knows_vendor)
    if index % 2 == 0 and not is_pollara:
        return _Fault("is RoCEv1 on NVIDIA's and Broadcom's NICs, as a rule", _V1, knows_vendor and index == 2)
    return None


def _fix(variable: str, tables: list[_GidTable]) -> tuple[str, list[str]]:
    routable = [{index for index, gid in table.items() if gid.is_routable} for table in tables]
    if common := routable and set.intersection(*routable):
        return "Use the RoCEv2 entry that has the NIC's address.", [f"{variable}={min(common)}"]
    since = " from version 2.21 on" if variable.startswith("NCCL_") else ""
    advice = f"Leave it unset, and the library picks{since}. Or take the v2 entry with an address from show_gids."
    return advice, [f"unset {variable}"]
