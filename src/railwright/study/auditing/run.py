"""From files to an audit's record."""

import time
from collections.abc import Sequence
from datetime import date
from functools import partial
from pathlib import Path

from railwright.analysis.outcome import Run
from railwright.analysis.records import by_severity
from railwright.devices.audit.checking import check, unreadable
from railwright.devices.audit.drift import find_drift
from railwright.devices.audit.inventory import take_inventory
from railwright.devices.audit.record import Audited, DeviceFinding, DriftCost
from railwright.devices.audit.scene import Scene
from railwright.devices.audit.waivers import apply_waivers, check_waivers
from railwright.run.simulate import chosen_workloads
from railwright.run.workload import Watcher, fabric_of, unwatched
from railwright.spec.design import Design
from railwright.spec.origin import locating
from railwright.study.auditing.as_found import variants_of
from railwright.study.auditing.costs import Costing

_CONFIGS_ONLY = (
    "An audit reads configs, not devices: it cannot see what the chip was programmed with, or counters under load."
)
_INTERRUPTED = "The simulations were interrupted, so some differences from the design have no cost."


class CostsInterrupted(KeyboardInterrupt):
    """Ctrl-C came when all was done but the costs."""

    def __init__(self, audited: Audited) -> None:
        self.audited = audited


def audit_files(
    paths: Sequence[Path],
    design: Design,
    simulate: bool = True,
    watcher: Watcher | None = None,
    workloads: Sequence[str] = (),
) -> Audited:
    """A design without a cluster only supplies the site."""
    began, watch = time.perf_counter(), watcher or unwatched
    with locating(design):
        check_waivers(design.site.audit.waivers)
    names = chosen_workloads(design, workloads) if workloads else list(design.workloads)
    fabric = fabric_of(design) if design.cluster or "networks" in design.model_fields_set else None
    inventory = take_inventory(paths, partial(watch, "Reading configs"))
    comparing = partial(watch, "Comparing with the design")
    drift = find_drift(design, fabric.healthy, inventory.switches, comparing) if fabric else None
    watch("Checking", 0)
    findings, devices = check(Scene(inventory, design.site, drift, fabric))
    costing, notes, interrupted = Costing(design, names, watch), [_CONFIGS_ONLY], False
    if drift and drift.unseen:
        unseen = drift.unseen
        notes.append(f"No config was given for {len(unseen):,} of the design's switches, such as {unseen[0]}.")
    if fabric and drift and simulate:
        try:
            costing.simulate(variants_of(design, fabric, drift, inventory.hosts, findings))
        except KeyboardInterrupt:
            interrupted = True
            notes.append(_INTERRUPTED)
    findings = by_severity([*unreadable(inventory.skipped), *_with_costs(findings, costing.costs)])
    standing, waived, idle = apply_waivers(findings, design.site.audit.waivers, date.today())
    audited = Audited(
        findings=standing,
        waived=waived,
        idle_waivers=idle,
        devices=devices,
        skipped=[{"file": each.file, "reason": each.reason} for each in inventory.skipped],
        costs=costing.costs,
        cannot_see=notes + costing.notes,
        run=Run.since(began),
    )
    if interrupted:
        raise CostsInterrupted(audited)
    return audited


def _with_costs(findings: list[DeviceFinding], costs: list[DriftCost]) -> list[DeviceFinding]:
    by_cause = {(cost.setting, device): cost for cost in costs for device in cost.devices}

    def priced(finding: DeviceFinding) -> DeviceFinding:
        if not (finding.topic and (cost := by_cause.get((finding.topic, finding.device)))):
            return finding
        message, severity = f"{finding.message} {cost.sentence}", "error" if cost.failure else finding.severity
        return finding.model_copy(update={"slowdown": cost.slowdown, "message": message, "severity": severity})

    return list(map(priced, findings))
