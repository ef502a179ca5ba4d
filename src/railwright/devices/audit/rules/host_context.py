"""What a host's file is checked against: the fabric, and the other files that may belong to the same host."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import PurePath

from railwright.devices.audit.context import DEFAULT_PRIORITY, AuditContext
from railwright.devices.audit.hosts import HostConfig
from railwright.devices.audit.hosts.fixes import NicFixes
from railwright.devices.audit.inventory import Host
from railwright.fabric.transports import Roce


def backend_kind(context: AuditContext) -> str | None:
    """The design's transport, if there is one."""
    return context.fabric.backend.transport.kind if context.fabric else None


def lossless_sets(context: AuditContext) -> list[frozenset[int]]:
    """The priorities that each fabric pauses, by its switches, or else by the design."""
    if context.fabrics or not context.fabric:
        return [context.majority_lossless[fabric[0]] for fabric in context.fabrics]
    sets = []
    for network in context.fabric.scale_out:
        if isinstance(roce := network.transport, Roce):
            pauses = roce.pfc and roce.pfc.scope == "priority"
            sets.append(frozenset(roce.pfc.priorities or [roce.priority]) if roce.pfc and pauses else frozenset())
    return sets


def roce_priority(context: AuditContext) -> int | None:
    """None if neither a switch nor a design tells."""
    for switch, ports in context.roce_ports.items():
        priorities = context.roce_priorities(switch, ports[0].qos)
        return context.priority(switch) if context.priority(switch) in priorities else min(priorities)
    transport = context.fabric.backend.transport if context.fabric else None
    return transport.priority if isinstance(transport, Roce) else None


def nic_fixes(context: AuditContext, host: Host, line: int, dscp: int | None = None) -> NicFixes:
    priority = roce_priority(context)
    if priority is None:
        own = [each.value for each in host.config.lossless if len(each.value) == 1]
        priority = min(own[0]) if own else DEFAULT_PRIORITY
    return NicFixes(host.config, line, context.dscp if dscp is None else dscp, priority)


class OtherFiles:
    """The files that pass a test, and which of them may be about the same host as a given one.

    Folders that have a file name in common, as gpu1/boot.sh and gpu2/boot.sh do, are different hosts.
    """

    def __init__(self, hosts: Iterable[Host], passes: Callable[[HostConfig], object]) -> None:
        paths = {host: PurePath(host.file) for host in hosts}
        names = Counter(path.name for path in paths.values())
        own_folders = {path.parent for path in paths.values() if names[path.name] > 1}
        self._by_folder: dict[PurePath | None, list[Host]] = defaultdict(list)
        for host, path in paths.items():
            if passes(host.config):
                self._by_folder[path.parent if path.parent in own_folders else None].append(host)

    def beside(self, host: Host, most: int = 64) -> list[HostConfig]:
        found = self._by_folder[PurePath(host.file).parent][: most + 1] + self._by_folder[None][: most + 1]
        return [other.config for other in found if other is not host]
