"""Whether what hosts send reaches the lossless priority, in the fabric and in their own NICs."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from railwright.devices.audit.context import AuditContext
from railwright.devices.audit.hosts.model import HostConfig, Library, Queues, Setting
from railwright.devices.audit.inventory import Host
from railwright.devices.audit.rules.host_context import OtherFiles, backend_kind, lossless_sets, nic_fixes
from railwright.devices.audit.rules.host_pauses import agrees
from railwright.devices.audit.verdicts import Unknown, Verdict, Violation, priorities_text
from railwright.devices.queueing import traffic_class
from railwright.devices.systems.ranges import condense
from railwright.results.records import Severity

LOSSY = "RoCE is then dropped under congestion, and resends all that followed each drop."
_BYPASS = "Queue pairs that a GPU drives bypass the driver's traffic class."


class _Class(NamedTuple):
    variable: str
    default: int


_CLASSES: dict[Library, _Class] = {
    "NCCL": _Class("NCCL_IB_TC", 0),
    "NVSHMEM": _Class("NVSHMEM_IB_TRAFFIC_CLASS", 0),
    "UCX": _Class("UCX_IB_TRAFFIC_CLASS", 106),
}


def check(context: AuditContext, wanted: frozenset[int], right: int) -> Iterator[Verdict]:
    """`wanted` has the lossless DSCPs, and is empty if neither the site nor any switch tells. Fixes set `right`."""
    checks = _ClassCheck(context, wanted, right)
    for host in context.hosts:
        yield from checks.classes_set(host)
        yield from checks.classes_unset(host)
        yield from checks.nics(host)
        if not wanted:
            yield Unknown(host, "no switch's config, nor site.dscp.roce, tells which DSCP is lossless")


def _class_variables(config: HostConfig) -> Iterator[tuple[str, Setting[int]]]:
    for name, settings in config.variables.items():
        if name.endswith(("_TC", "_TRAFFIC_CLASS")):
            yield from ((name, setting) for setting in settings)


def _sets_class(library: Library, config: HostConfig) -> bool:
    if library == "UCX":
        return any(name.startswith("UCX_") for name, _ in _class_variables(config))
    return _CLASSES[library].variable in config.variables


def _sets_class_for_all(library: Library, config: HostConfig) -> bool:
    return not config.launches and (_sets_class(library, config) or _CLASSES[library].variable in config.unresolved)


class _ClassCheck:
    def __init__(self, context: AuditContext, wanted: frozenset[int], right: int) -> None:
        self._context, self._wanted, self._right = context, wanted, right
        self._byte = traffic_class(right)
        self._advice = f"Send {self._byte}, which is DSCP {right} and the bit that allows ECN."
        self._lossless_sets = lossless_sets(context)
        self._forcing = OtherFiles(context.hosts, lambda config: config.forced_class)
        self._pausing = OtherFiles(context.hosts, lambda config: any(nic.paused for nic in config.queues))
        self._setting = {each: OtherFiles(context.hosts, partial(_sets_class_for_all, each)) for each in _CLASSES}

    def classes_set(self, host: Host) -> Iterator[Violation]:
        config = host.config
        for value, line in config.forced_class:
            command = f'echo {self._byte} > "/sys/class/infiniband/$HCA/tc/1/traffic_class"'
            if fault := self._fault(config, value):
                yield self._violation(host, line, "error", f"The driver's traffic class is {value}, {fault}", [command])
        for value, line in config.cm_class:
            if not config.forced_class and (fault := self._fault(config, value)):
                what = (
                    "The NIC's default class" if config.tools.get(line) == "bnxt_re" else "The RDMA-CM type of service"
                )
                commands = nic_fixes(self._context, host, line, self._right).set_default_class()
                yield self._violation(host, line, "error", f"{what} is {value}, {fault}", commands)
        if backend_kind(self._context) == "infiniband":
            return
        for name, (value, line) in _class_variables(config):
            if fault := self._fault(config, value):
                message = f"{name} is {value}, {fault}"
                severity: Severity = "error"
                if config.forced_class:
                    message += f" {_BYPASS}"
                    is_bypassed = name.partition("_")[0] in config.gpu_initiated or name == "NCCL_GIN_IB_TC"
                    severity = "error" if is_bypassed else "warning"
                yield self._violation(host, line, severity, message, [f"{name}={self._byte}"])

    def _fault(self, config: HostConfig, byte: int) -> str | None:
        dscp = byte // 4
        if self._wanted and dscp not in self._wanted:
            return f"which means DSCP {dscp}, and the fabric keeps DSCP {condense(self._wanted)} lossless. {LOSSY}"
        for nic in config.queues:
            priority = nic.priority_of(dscp)
            # If the right class fares no better, it is the NIC's map that is wrong.
            if priority not in (None, *nic.paused) and nic.priority_of(self._right) in nic.paused:
                paused = priorities_text(nic.paused)
                return f"which means DSCP {dscp} and priority {priority}, and the NIC pauses {paused}. {LOSSY}"
        if not self._wanted and byte == self._context.site.dscp.roce:
            return f"which means DSCP {dscp}: it takes the whole byte, not the DSCP. {LOSSY}"
        return None

    def classes_unset(self, host: Host) -> Iterator[Verdict]:
        config = host.config
        if backend_kind(self._context) not in (None, "roce", "uet") or config.shows_infiniband:
            return
        off = {name.partition("_")[0] for name, line in config.rdma_off if line not in config.conditional}
        for library in config.libraries:
            variable, default = _CLASSES[library]
            if _sets_class(library, config) or library in off:
                continue
            if library == "NCCL" and "NCCL_GIN_IB_TC" in config.variables and self._is_forced(host):
                continue
            if variable in config.unresolved:
                yield Unknown(host, f"the file does not show the value of {variable}")
            elif not self._is_lossy(host, default // 4):
                continue
            elif config.includes_files or self._setting[library].beside(host):
                yield Unknown(host, f"{variable} is left to another file")
            elif library not in config.over_rdma and library != "NVSHMEM":
                yield Unknown(host, f"the file sets neither {variable} nor anything else for RDMA")
            elif not (library == "UCX" and self._is_forced(host)):
                yield self._unset(host, library)

    def _is_forced(self, host: Host) -> bool:
        return bool(host.config.forced_class or self._forcing.beside(host))

    def _is_lossy(self, host: Host, dscp: int) -> bool:
        if self._wanted:
            return dscp not in self._wanted
        nics = [nic for config in (host.config, *self._pausing.beside(host)) for nic in config.queues if nic.paused]
        return any(nic.priority_of(dscp) not in (None, *nic.paused) for nic in nics)

    def _unset(self, host: Host, library: Library) -> Violation:
        config, (variable, default) = host.config, _CLASSES[library]
        severity: Severity = "warning"
        if not self._is_forced(host):
            result = f"so {library} sends DSCP {default // 4} unless another file sets it."
        elif library in config.gpu_initiated:
            result = f"so {library}'s GPU-initiated transfers send DSCP 0. {_BYPASS}"
        else:
            severity, result = "info", f"so any GPU-initiated transfers of {library} send DSCP 0. {_BYPASS}"
        line = config.over_rdma.get(library, config.libraries[library])
        message = f"{variable} is not set here, {result} {LOSSY}"
        return self._violation(host, line, severity, message, [f"{variable}={self._byte}"])

    def nics(self, host: Host) -> Iterator[Verdict]:
        config = host.config
        for line in (each.line for each in config.trust if each.value != "dscp"):
            message = f"The NIC trusts PCP, so it ignores DSCP when it picks the priority to pause. {LOSSY}"
            commands = nic_fixes(self._context, host, line, self._right).trust_dscp()
            yield Violation(host, line, "warning", message, "Trust DSCP.", commands, "dscp")
        if config.queues and not config.trust and config.tools.get(config.queues[0].line) in ("mlnx_qos", "nicctl"):
            yield Unknown(host, "the file does not show whether the NIC trusts DSCP")
        for nic in config.queues:
            # A NIC that pauses the wrong priority has that finding.
            if nic.paused and (not self._lossless_sets or agrees(nic.paused, self._lossless_sets)):
                yield from self._map(host, nic)

    def _map(self, host: Host, nic: Queues) -> Iterator[Verdict]:
        """Whether the NIC puts what is sent, by this file or else by others, on a priority that it pauses."""
        context, config = self._context, host.config
        own = config.forced_class or [*config.cm_class, *(setting for _, setting in _class_variables(config))]
        if own and nic.priority_of(self._right) in nic.paused:
            return
        sent = [each.value // 4 for each in own if not self._wanted or each.value // 4 in self._wanted]
        if not (sent or self._wanted or context.dscp_source):
            return
        dscp = sent[0] if sent else self._right if self._wanted else context.dscp
        priority, entry = nic.priority_of(dscp), nic.mapped.get(dscp)
        if priority is None:
            yield Unknown(host, "the file does not show that RoCE's DSCP reaches the priority that the NIC pauses")
        elif priority not in nic.paused:
            line, how = (entry.line, "") if entry else (nic.line, " by default")
            message = f"The NIC puts DSCP {dscp} on priority {priority}{how}, and pauses {priorities_text(nic.paused)}."
            # Where no file tells what hosts send, another lossless DSCP may be the one.
            others_fit = not context.dscp_source and any(nic.priority_of(each) in nic.paused for each in self._wanted)
            severity: Severity = "error" if sent or (entry and not others_fit) else "warning"
            commands = nic_fixes(context, host, line, dscp).map_dscp(priority)
            advice = f"Send DSCP {dscp} to the priority that pauses."
            yield Violation(host, line, severity, f"{message} {LOSSY}", advice, commands, "dscp")

    def _violation(self, host: Host, line: int, severity: Severity, message: str, commands: list[str]) -> Violation:
        # A remark is no fault whose cost could be simulated.
        return Violation(host, line, severity, message, self._advice, commands, None if severity == "info" else "dscp")
