"""Simulates the settings that were found beside the intended ones."""

import json
from collections.abc import Mapping, Sequence

from railwright.analysis.records import WorkloadResult
from railwright.devices.audit.record import DriftCost, WorkloadCost
from railwright.errors import CutOffError, InputError
from railwright.run.workload import Watcher, fabric_of, run_workloads
from railwright.spec.design import Design
from railwright.study.auditing.as_found import Variant, joined

MOST_WHOLE_HOPS = 50_000_000
"""A larger workload is run by its heaviest phases."""
PHASES = 2
COSTING = "Cost"
"""What the names of its tasks begin with."""
_SIZE_LIMIT = "simulation.max_packet_hops"
_SAMPLED = f"The workloads are large, so only their {PHASES} heaviest phases ran as packets."
_NOISE = "Each cost comes from one seed. Under congestion control, a few percent either way is chance."
_HANGS = "Until hosts send packets that fit a smaller MTU, jobs hang."


class Costing:
    """Holds the costs so far, and what they cannot see, so that an interruption loses neither."""

    def __init__(self, design: Design, names: list[str], watch: Watcher) -> None:
        self._design, self._names, self._watch = design, names, watch
        self.costs: list[DriftCost] = []
        self.notes: list[str] = []

    def simulate(self, variants: Sequence[Variant]) -> None:
        if not variants:
            return
        if not self._names:
            self.notes.append("The differences have no cost in time, as the design has no workloads. Add one.")
            return
        design, runs = self._design, 1 + len(variants) + (len(variants) > 1)

        def watch(number: int, what: str) -> Watcher:
            return lambda task, done: self._watch(f"{COSTING} {number} of {runs}, {what}: {task}", done)

        try:
            needs_packets = any(each.needs_packets for each in variants)
            engine = _engine(design, self._names, needs_packets, watch(1, "as designed"))
            intended = _run(design.changed(engine), self._names, watch(1, "as designed"))
        except InputError as error:
            cause = f"the design could not be simulated: {error.cause}"
            self.notes.append(f"The differences have no cost in time, as {cause}")
            return
        self.notes += [_HANGS] if any(each.setting == "mtu" for each in variants) else []
        self.notes += [_SAMPLED, _NOISE] if "simulation.phases" in engine else [_NOISE]
        finishing = []
        for number, variant in enumerate(variants, 2):
            self._keep(cost := _cost(design, engine, variant, intended, watch(number, variant.setting)))
            finishing += [] if cost.failure else [variant]
        if len(finishing) > 1:
            self._keep(_cost(design, engine, joined("all", finishing), intended, watch(runs, "all")))

    def _keep(self, cost: DriftCost) -> None:
        """A run over the limit of size shows no fault of the network."""
        if cost.failure and _SIZE_LIMIT in cost.failure:
            self.notes.append(f"The run for {cost.setting} is too large to simulate: {cost.failure}")
        else:
            self.costs.append(cost)


def _engine(design: Design, names: list[str], needs_packets: bool, watch: Watcher) -> dict[str, object]:
    if not needs_packets or design.simulation.engine == "packet":
        return {}
    hops = sum(result.packet_hops for result in _run(design, names, watch).values())
    can_sample = all(design.workloads[name].kind != "inference" for name in names)
    is_large = hops > min(MOST_WHOLE_HOPS, design.simulation.max_packet_hops)
    return {"simulation.engine": "packet"} | ({"simulation.phases": PHASES} if is_large and can_sample else {})


def _run(design: Design, names: list[str], watch: Watcher) -> Mapping[str, WorkloadResult]:
    return run_workloads(design, fabric_of(design), names, watch)


def _cost(
    design: Design, engine: dict[str, object], variant: Variant, intended: Mapping[str, WorkloadResult], watch: Watcher
) -> DriftCost:
    keys = engine | variant.keys
    if variant.failures:
        keys["failures"] = [*design.to_dict()["failures"], *variant.failures]
    workloads, failure = {}, None
    try:
        for name, result in _run(design.changed(keys), list(intended), watch).items():
            time_s, intended_s, counters = result.timed[1], intended[name].timed[1], result.counters or {}
            workloads[name] = WorkloadCost(
                measure=result.timed[0],
                intended_s=intended_s,
                time_s=time_s,
                slowdown=time_s / intended_s if intended_s else 1,
                drops=counters.get("drops"),
                pause_frames=counters.get("pause_frames"),
            )
    except CutOffError as error:
        failure = error.cause.partition(". ")[0].rstrip(".") + "."  # The rest advises on a design's own failures.
    except InputError as error:
        failure = error.cause
    assignments = [f"{key}={json.dumps(value)}" for key, value in keys.items()]
    return DriftCost(
        setting=variant.setting,
        devices=variant.devices,
        workloads=workloads,
        assuming=variant.assuming,
        failure=failure,
        set=assignments,
    )
