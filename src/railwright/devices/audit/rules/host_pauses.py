"""PFC, link-level pause and DCQCN on hosts' NICs."""

from collections.abc import Iterator

from railwright.devices.audit.context import DEFAULT_PRIORITY, AuditContext
from railwright.devices.audit.inventory import Host
from railwright.devices.audit.rules.host_context import lossless_sets, nic_fixes, roce_priority
from railwright.devices.audit.verdicts import Unknown, Verdict, Violation, priorities_text
from railwright.devices.model import PRIORITIES
from railwright.results.records import Severity


def all_priorities(context: AuditContext, consequence: str) -> Iterator[Violation]:
    for host in context.hosts:
        for line in (each.line for each in host.config.lossless if each.value == PRIORITIES):
            message = f"PFC is on for all eight priorities. {consequence}"
            yield _pause_only(context, host, line, "error", message, frozenset([_priority(context, host)]))


def global_pause(context: AuditContext, consequence: str) -> Iterator[Violation]:
    for host in context.hosts:
        for _, line in host.config.global_pause:
            message = f"Link-level pause (802.3x) is on. {consequence}"
            commands = nic_fixes(context, host, line).stop_global_pause()
            yield Violation(host, line, "error", message, "Turn it off, and use PFC.", commands, "pfc")


def mismatch(context: AuditContext, consequence: str) -> Iterator[Verdict]:
    fabric_sets = lossless_sets(context)
    for host in context.hosts:
        config = host.config
        if not fabric_sets:
            if config.lossless or config.unpaused:
                yield Unknown(host, "no switch's config, nor a design, tells which priorities pause")
            continue
        wrong = [each for each in config.lossless if not agrees(each.value, fabric_sets)]
        faults = [(f"on for {priorities_text(paused)}" if paused else "off", line) for paused, line in wrong]
        for off, line in config.unpaused:
            if all(paused_there & off for paused_there in fabric_sets):
                faults.append((f"off for {priorities_text(off & fabric_sets[0])}", line))
        for found, line in faults:
            message = f"PFC is {found}, and the fabric has it for {priorities_text(fabric_sets[0])}. {consequence}"
            # A script may have a branch that undoes its settings, or one for another kind of fabric.
            has_right_branch = line in config.conditional and len(wrong) < len(config.lossless)
            yield _pause_only(context, host, line, "warning" if has_right_branch else "error", message, fabric_sets[0])
        if config.queues == [] and not faults and (config.trust or config.unpaused):
            yield Unknown(host, "the file does not show which priorities the NIC pauses")


def agrees(paused: frozenset[int], fabric_sets: list[frozenset[int]]) -> bool:
    return any(paused == paused_there or (paused and paused <= paused_there) for paused_there in fabric_sets)


def dcqcn_off(context: AuditContext) -> Iterator[Violation]:
    for host in context.hosts:
        for priority, line in host.config.dcqcn_off:
            if priority in (None, _priority(context, host)):
                where = "" if priority is None else f" for priority {priority}"
                message = f"DCQCN is off{where}, so the switches' marks slow no sender."
                commands = nic_fixes(context, host, line).start_dcqcn()
                yield Violation(host, line, "warning", message, "Turn it on.", commands, "ecn")


def _priority(context: AuditContext, host: Host) -> int:
    """RoCE's, by the NIC's own map if it has one."""
    known = [*(nic.priority_of(context.dscp) for nic in host.config.queues), roce_priority(context)]
    return next((priority for priority in known if priority is not None), DEFAULT_PRIORITY)


def _pause_only(
    context: AuditContext, host: Host, line: int, severity: Severity, message: str, priorities: frozenset[int]
) -> Violation:
    commands = nic_fixes(context, host, line).pause(priorities)
    return Violation(host, line, severity, message, f"Pause {priorities_text(priorities)}.", commands, "pfc")
