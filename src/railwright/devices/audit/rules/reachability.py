"""Hosts that are cut off, RoCE that is dropped, and paths that are lost. Each cause is one finding."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from itertools import islice

from railwright.devices.audit.changes import changes_between
from railwright.devices.audit.context import AuditContext
from railwright.devices.audit.inventory import Switch
from railwright.devices.audit.reachability.analysis import Reachability
from railwright.devices.audit.reachability.capacity import capacity_text
from railwright.devices.audit.reachability.causes import PORTS
from railwright.devices.audit.reachability.hosts import REST, REST_NAME
from railwright.devices.audit.reachability.outcome import Fault, Pairs, without
from railwright.devices.audit.reachability.routes import prefix_of
from railwright.devices.audit.reachability.sessions import passwords_match
from railwright.devices.audit.verdicts import Unknown, Verdict, Violation, grouped, names_text, ports_text
from railwright.devices.model import Port, RateLimit
from railwright.devices.remedies import EnablePorts
from railwright.results.records import Severity
from railwright.units import format_speed
from railwright.wording import counted, inflected, listed

MOST_HOSTS_LISTED = 256
_HOSTS_NAMED = 3


def unreachable(context: AuditContext) -> Iterator[Verdict]:
    reach = context.reachability
    yield from (Unknown(switch, "the files show no routing") for switch in context.switches if switch in reach.unrouted)
    for switch in reach.topology.switches:
        if not (switch in reach.unrouted or switch.is_gone or reach.hosts_behind(switch)):
            yield Unknown(switch, "the configs of its fabric show no hosts")
    yield from _losses(context, lambda fault: fault.cause.kind != "filter")
    yield from _networks_without_port(reach)


def _networks_without_port(reach: Reachability) -> Iterator[Violation]:
    """All that may be left of a host whose port has gone from the config."""
    reported = {fault.cause.switch for fault in reach.outcome if fault.lost}
    for switch, attachments in zip(reach.topology.switches, reach.topology.attachments, strict=True):
        bgp = switch.config.bgp
        links = [each for each in bgp.networks if each.prefixlen in (30, 31)] if bgp else []
        if bgp and links and switch not in reported:
            own = {each.prefix for each in attachments.values()}
            own |= {prefix_of(route.network) for route in switch.config.static_routes}
            if orphans := [str(each) for each in links if prefix_of(each) not in own]:
                message = f"BGP is to announce {listed(orphans, most=3)}, which no port has. A host there is cut off."
                advice = "Restore the port, or remove the statement."
                yield Violation(switch, bgp.line, "warning", message, advice, subjects=tuple(orphans))


def dropped(context: AuditContext) -> Iterator[Violation]:
    yield from _losses(context, lambda fault: fault.cause.kind == "filter")
    for fault in context.reachability.outcome:
        if fault.cause.kind == "filter" and not fault.lost:
            yield _violation(fault, "error", "Jobs whose traffic takes this way hang.")
    yield from _rate_limits(context, drops=True)


def mismatch(context: AuditContext) -> Iterator[Verdict]:
    yield from _uncompared_passwords(context.reachability)
    for fault in context.reachability.outcome:
        if fault.cause.kind == "mismatch" and not fault.lost and fault.down:
            yield _violation(fault, "error", f"No traffic crosses there. {capacity_text(context.reachability, fault)}")


def _uncompared_passwords(reach: Reachability) -> Iterator[Unknown]:
    for link, (_, _, one, other) in zip(reach.topology.links, reach.graph.states, strict=True):
        if link.far and one and other and passwords_match(one, other) is None:
            for end in (link.near, link.far):
                yield Unknown(end.switch, "BGP passwords that are encrypted or hidden cannot be compared")


def capacity_lost(context: AuditContext) -> Iterator[Violation]:
    for fault in context.reachability.outcome:
        is_milder = fault.cause.kind != "mismatch" and not fault.lost
        if is_milder and (fault.down or fault.avoided) and not _may_be_routed_otherwise(fault):
            yield _violation(fault, "warning", capacity_text(context.reachability, fault))
    yield from _rate_limits(context, drops=False)
    yield from _slowed_ports(context)


def _slowed_ports(context: AuditContext) -> Iterator[Violation]:
    """Against the baseline. Drift reports those that are slower than designed."""
    if not context.change:
        return
    for switch, earlier in context.change.earlier.items():
        if not (isinstance(switch, Switch) and isinstance(earlier, Switch)) or switch.text == earlier.text:
            continue
        before = {port.name: port.speed_bps or 0 for port in earlier.config.ports if port.enabled}
        slowed: dict[tuple[float, float], list[Port]] = {}
        for port in switch.config.ports:
            if port.enabled and port.speed_bps and port.speed_bps < before.get(port.name, 0):
                slowed.setdefault((before[port.name], port.speed_bps), []).append(port)
        for (old_bps, new_bps), ports in slowed.items():
            speeds = f"from {format_speed(old_bps)} to {format_speed(new_bps)} on {ports_text(ports)}"
            message = f"The speed falls {speeds}, which costs {1 - new_bps / old_bps:.0%} of the bandwidth there."
            yield Violation(switch, ports[0].line_of("speed_bps"), "warning", message, "Restore it.", is_new=True)


def unknown(context: AuditContext) -> Iterator[Violation]:
    for twin, first in context.twins.items():
        if any(each.line.status != "harmless" for each in changes_between(first.lines(), twin.lines())):
            message = f"Reachability was worked out from {first.file}, which is of the same switch and differs."
            advice, is_new = "Audit each version apart, or give one as the baseline.", twin in context.changed_lines
            yield Violation(twin, 0, "error", message, advice, subjects=("twin",), is_new=is_new or None)
    reach = context.reachability
    for fault in reach.outcome:
        if (cause := fault.cause).kind != "unknown":
            continue
        hosts = reach.hosts_behind(cause.switch)
        whose = f"for {_hosts_text(reach, hosts)}" if hosts else "through this switch"
        advice = "Check it by other means, and then waive this. Or use plain BGP."
        is_new = context.has_unread_change(cause.switch)
        found = _violation(fault, "error", f"Reachability is unknown {whose}.", _listed(reach, hosts), is_new or None)
        yield replace(found, advice=advice)


def _may_be_routed_otherwise(fault: Fault) -> bool:
    """BGP is absent, and the switch has something beyond the model, such as OSPF. `unknown` reports that."""
    return fault.cause.kind == "absent" and any(not each.port for each in fault.cause.switch.config.doubts)


def _losses(context: AuditContext, is_chosen: Callable[[Fault], bool]) -> Iterator[Violation]:
    reach = context.reachability
    for fault in reach.outcome:
        if not (fault.lost and is_chosen(fault)):
            continue
        new = _newly_lost(context, fault)
        if _may_be_routed_otherwise(fault) and not new:
            continue
        victims, others = _sides(reach, fault.cause.switch, new or fault.lost)
        text = _loss_text(reach, victims, others, fault.is_partial)
        yield _violation(fault, "error", text, _listed(reach, victims), None if new is None else bool(new))


def _newly_lost(context: AuditContext, fault: Fault) -> Pairs | None:
    """None without a baseline. What that has lost in the model counts only while the lines beyond the model stay."""
    if not (context.change and context.before):
        return None
    if context.drops_doubted_line:
        return fault.lost
    outcome, switch = context.before.reachability.outcome, context.change.earlier.get(fault.cause.switch)
    same = [each.lost for each in outcome if each.cause.key == (switch, *fault.cause.key[1:])]
    return without(fault.lost, (pair for pairs in (*same, outcome.cut_off) for pair in pairs.items()))


def _sides(reach: Reachability, switch: Switch, pairs: Pairs) -> tuple[int, int]:
    """The hosts that suffer most, and those that they lose."""
    own, victims, others = reach.hosts_at(switch), 0, 0
    for pair in pairs.items():
        fewer, more = sorted(pair, key=lambda hosts: (hosts == REST, bool(hosts & ~own), hosts.bit_count()))
        victims, others = victims | fewer, others | more
    return victims, others & ~victims


def _loss_text(reach: Reachability, victims: int, others: int, is_partial: bool) -> str:
    near = _hosts_text(reach, victims)
    if not others:
        return f"So among {near}, " + ("flows that hash this way are lost." if is_partial else "pairs are cut off.")
    if others.bit_count() <= 2:
        far = _hosts_text(reach, others)
    else:
        far = counted((others & ~REST).bit_count(), "other host") + (f" and {REST_NAME}" if others & REST else "")
    if is_partial:
        return f"So {near} {inflected(victims.bit_count(), 'loses', 'lose')} the flows with {far} that hash this way."
    return f"So {near} {inflected(victims.bit_count(), 'is', 'are')} cut off from {far}."


def _hosts_text(reach: Reachability, hosts: int) -> str:
    count = hosts.bit_count()
    names = list(islice(reach.numbers.names(hosts), _HOSTS_NAMED + 1))
    if count > _HOSTS_NAMED + 1:
        names[_HOSTS_NAMED:] = [counted(count - _HOSTS_NAMED, "more host")]
    return listed(names)


def _listed(reach: Reachability, hosts: int) -> tuple[str, ...]:
    return tuple(islice(reach.numbers.names(hosts & ~REST), MOST_HOSTS_LISTED))


def _violation(
    fault: Fault, severity: Severity, effect: str, hosts: tuple[str, ...] = (), is_new: bool | None = None
) -> Violation:
    cause = fault.cause
    message = f"{cause.sentence.replace(PORTS, names_text(list(fault.ports)))} {effect}"
    shut = tuple(port for port in cause.switch.config.ports if port.name in fault.ports and not port.enabled)
    places: list[Hashable] = [*fault.ports, *hosts] or [""]
    return Violation(
        cause.switch,
        cause.line,
        severity,
        message,
        cause.advice,
        EnablePorts(shut) if cause.kind == "shut" and shut else (),
        "ports" if fault.down and not fault.lost else None,
        hosts=hosts,
        subjects=tuple((cause.sentence, place) for place in places),
        is_new=is_new,
    )


def _rate_limits(context: AuditContext, drops: bool) -> Iterator[Violation]:
    for switch, ports in context.roce_ports.items():
        limited = [port for port in ports if port.qos.limits]
        tightest = grouped(limited, lambda port: (context.rate_limit(switch, port, drops), port.speed_bps))  # noqa: B023
        for (limit, speed_bps), alike in tightest.items():
            if limit:
                yield _limiting(context, switch, alike, limit, speed_bps)


def _limiting(
    context: AuditContext, switch: Switch, ports: tuple[Port, ...], limit: RateLimit, speed_bps: float | None
) -> Violation:
    share = limit.share_of(speed_bps)
    rate = f"{share:.0%} of the port's speed" if share is not None else ""
    if bps := limit.bps or (share and speed_bps and share * speed_bps):
        rate = ", ".join(filter(None, (format_speed(bps), rate)))
    reach = context.reachability
    hosts = reach.hosts_at(switch, {port.name for port in ports}) or reach.hosts_behind(switch)
    whom = f" This hits {_hosts_text(reach, hosts)}." if hosts else ""
    if limit.drops:
        message = f"A policer on {ports_text(ports)} drops RoCE above {rate}.{whom}"
    else:
        message = f"A shaper on {ports_text(ports)} holds RoCE to {rate}.{whom}"
    return Violation(
        switch,
        limit.line,
        "error" if limit.drops else "warning",
        message,
        "Remove the limit from RoCE's queue.",
        topic="ports",
        hosts=_listed(reach, hosts),
        subjects=tuple((port.name, rate) for port in ports),
    )
