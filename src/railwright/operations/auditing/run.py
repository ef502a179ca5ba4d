"""From files to an audit's record."""

import gc
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from functools import partial
from pathlib import Path

from railwright.design.design import Design
from railwright.design.origin import locating
from railwright.devices.audit.baseline import Versions, paired
from railwright.devices.audit.checking import check, unreadable, without_repeats
from railwright.devices.audit.context import AuditContext
from railwright.devices.audit.drift import find_drift
from railwright.devices.audit.inventory import Inventory, take_inventory
from railwright.devices.audit.pairing import with_routing_joined
from railwright.devices.audit.record import Audited, ChangedLine, DeviceFinding, DriftCost
from railwright.devices.audit.waivers import apply_waivers, check_waivers
from railwright.files import absolute
from railwright.operations.auditing.as_found import variants_of
from railwright.operations.auditing.costs import Costing
from railwright.planning.errors import design_errors
from railwright.results.outcome import Run
from railwright.results.records import by_severity
from railwright.run.simulate import chosen_workloads
from railwright.run.workload import ProgressCallback, fabric_of, no_progress
from railwright.wording import counted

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
    progress: ProgressCallback = no_progress,
    workloads: Sequence[str] = (),
    baseline: Sequence[Path] = (),
) -> Audited:
    """A design without a cluster only supplies the site."""
    began = time.perf_counter()
    with locating(design):
        check_waivers(design.site.audit.waivers)
    names = chosen_workloads(design, workloads) if workloads else list(design.workloads)
    fabric = fabric_of(design) if design.cluster or "networks" in design.model_fields_set else None

    def context_of(
        inventory: Inventory, change: Versions | None = None, before: AuditContext | None = None
    ) -> AuditContext:
        comparing = partial(progress, "Comparing with the design")
        drift = find_drift(design, fabric.healthy, inventory.switches, comparing) if fabric else None
        return AuditContext(inventory, design.site, drift, fabric, change, before)

    with _without_collections():
        files = take_inventory(paths, partial(progress, "Reading configs"))
        inventory = with_routing_joined(files)
        if baseline:
            earlier = take_inventory(baseline, partial(progress, "Reading the baseline"), like=files)
            earlier = with_routing_joined(earlier)
            change = paired(earlier, inventory, is_whole=any(absolute(path).is_dir() for path in paths))
            context = context_of(change.after, change, context_of(change.before))
        else:
            context = context_of(inventory)
        progress("Checking", 0)
        findings, devices = check(context)
    costing, notes, interrupted = Costing(design, names, progress), list(_unseen(context)), False
    if fabric and context.drift and simulate:
        try:
            costing.simulate(variants_of(design, fabric, context, findings))
        except KeyboardInterrupt:
            interrupted = True
            notes.append(_INTERRUPTED)
    not_audited = unreadable(inventory.skipped, context.change.before.skipped if context.change else ())
    findings = by_severity([*not_audited, *_with_costs(findings, costing.costs)])
    standing, waived, idle = apply_waivers(findings, design.site.audit.waivers, date.today())
    new = [each for each in standing if each.is_new]
    audited = Audited(
        findings=without_repeats(new) if baseline else new,
        existing=[each for each in standing if not each.is_new] if baseline else None,
        changes=list(_changed_lines(context)),
        design_findings=design_errors(design, fabric) if fabric else [],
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


@contextmanager
def _without_collections() -> Iterator[None]:
    """Configs are millions of objects that all stay, and searching them for garbage takes a fifth of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            if not gc.get_freeze_count():  # This makes them old without a search.
                gc.freeze()
                gc.unfreeze()
            gc.enable()


def _unseen(context: AuditContext) -> Iterator[str]:
    yield _CONFIGS_ONLY
    if unseen := context.drift.unseen if context.drift else None:
        yield f"No config was given for {len(unseen):,} of the design's switches, such as {unseen[0]}."
    if open_ends := [link.near for link in context.reachability.topology.links if not link.far]:
        first = open_ends[0]
        yield (
            f"The far end of {counted(len(open_ends), 'link')}, such as {first.switch.name} {first.name}, "
            "is in no config, or no address or description shows in which. It is taken to carry every route."
        )


def _changed_lines(context: AuditContext) -> Iterator[ChangedLine]:
    for device, changes in context.changed_lines.items():
        for each in changes:
            file, line = device.place(each.place)
            yield ChangedLine(
                device=device.name,
                file=file,
                line=line,
                change=each.kind,
                status=each.line.status,
                text=each.quote,
            )


def _with_costs(findings: list[DeviceFinding], costs: list[DriftCost]) -> list[DeviceFinding]:
    by_cause = {(cost.setting, device): cost for cost in costs for device in cost.devices}

    def priced(finding: DeviceFinding) -> DeviceFinding:
        if not (finding.topic and (cost := by_cause.get((finding.topic, finding.device)))):
            return finding
        message, severity = f"{finding.message} {cost.sentence}", "error" if cost.failure else finding.severity
        return finding.model_copy(update={"slowdown": cost.slowdown, "message": message, "severity": severity})

    return list(map(priced, findings))
