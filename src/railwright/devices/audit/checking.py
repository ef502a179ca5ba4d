"""Runs the rules, and turns what they say into findings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import PurePath
from typing import NamedTuple

from railwright.cancellation import checkpoint
from railwright.devices.audit.baseline import Known
from railwright.devices.audit.context import AuditContext
from railwright.devices.audit.facts import host_facts, switch_facts
from railwright.devices.audit.inventory import FILES_WORTH_A_FORK, Skipped, Switch
from railwright.devices.audit.lockouts import safe_commands
from railwright.devices.audit.record import DeviceFacts, DeviceFinding
from railwright.devices.audit.rules import RULES
from railwright.devices.audit.verdicts import Unknown, Verdict, Violation
from railwright.forks import map_in_forks, usable_forks

UNREADABLE = "unreadable"


class _Outcome(NamedTuple):
    findings: list[DeviceFinding]
    reasons: dict[int, dict[str, str]]
    """By a device's place in the context and by rule, why that cannot be decided."""
    facts: list[DeviceFacts]


def check(context: AuditContext) -> tuple[list[DeviceFinding], list[DeviceFacts]]:
    """Working out the routes takes about as long as all other rules, so those run beside it."""
    routing = [name for name, rule in RULES.items() if rule.needs_routes]
    others = [name for name in RULES if name not in routing]
    jobs = [partial(_run, context, routing), partial(_run, context, others, with_facts=True)]
    context.roce_ports  # noqa: B018  Both need it.
    processes = min(usable_forks(), len(jobs), len(context.switches) // FILES_WORTH_A_FORK)
    first, second = map_in_forks(lambda at: jobs[at](), len(jobs), processes)
    for at, reasons in first.reasons.items():
        second.facts[at].unknown.update(reasons)
    return first.findings + second.findings, second.facts


def _run(context: AuditContext, rules: list[str], with_facts: bool = False) -> _Outcome:
    findings, places = [], {device: at for at, device in enumerate(context.devices)}
    unknown: dict[int, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    known = (
        Known(_verdicts(context.before, rules), context.change.earlier) if context.before and context.change else None
    )
    for rule, verdict in _verdicts(context, rules):
        if isinstance(verdict, Unknown):
            unknown[places[verdict.device]][rule][verdict.reason] = None
        else:
            findings.append(_finding(context, rule, verdict, is_new=not (known and known.covers(rule, verdict))))
    reasons = {at: {rule: "; ".join(each) for rule, each in by_rule.items()} for at, by_rule in unknown.items()}
    if not with_facts:
        return _Outcome(findings, reasons, [])
    facts = [switch_facts(context, switch, reasons.get(places[switch], {})) for switch in context.switches]
    facts += [host_facts(host, reasons.get(places[host], {})) for host in context.hosts]
    return _Outcome(findings, reasons, facts)


def _verdicts(context: AuditContext, rules: list[str]) -> Iterator[tuple[str, Verdict]]:
    for name in rules:
        checkpoint()
        for verdict in RULES[name].check(context):
            yield name, verdict


def unreadable(skipped: Sequence[Skipped], before: Sequence[Skipped]) -> Iterator[DeviceFinding]:
    """Or a broken backup would pass the audit."""
    # What was not read may have changed in any way, unless it is the same to the byte.
    unchanged = {(PurePath(each.file).name, each.digest) for each in before if each.digest}
    for file, reason, _, digest in (each for each in skipped if each.broken):
        message, advice = f"This config was not audited. {reason}", "Save it again from the device."
        yield DeviceFinding(
            rule=UNREADABLE,
            severity="error",
            message=message,
            fix=advice,
            advice=advice,
            device=file,
            file=file,
            line=0,
            is_new=(PurePath(file).name, digest) not in unchanged,
        )


def without_repeats(findings: Sequence[DeviceFinding]) -> list[DeviceFinding]:
    """That a line has changed is no news beside a finding that says what is wrong with it."""
    faults = {(each.file, each.line) for each in findings if each.severity != "info" and each.rule != "line-changed"}
    return [each for each in findings if not (each.only_quotes_line and (each.file, each.line) in faults)]


def _finding(context: AuditContext, rule: str, violation: Violation, is_new: bool) -> DeviceFinding:
    device, remedy = violation.device, violation.remedy
    if isinstance(remedy, Sequence):
        commands = list(remedy)
    else:
        assert isinstance(device, Switch)
        commands = safe_commands(context, device, remedy)
    file, line = device.place(violation.line)
    return DeviceFinding(
        rule=rule,
        severity=violation.severity,
        message=violation.message,
        fix="\n".join(commands) or violation.advice,
        advice=violation.advice,
        commands=commands,
        device=device.name,
        file=file,
        line=line,
        topic=violation.topic,
        hosts=list(violation.hosts),
        is_new=is_new,
        only_quotes_line=violation.only_quotes_line,
    )
