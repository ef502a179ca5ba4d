"""Simulates the settings that were found beside the intended ones."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from railwright.design.design import Design
from railwright.devices.audit.record import DriftCost, WorkloadCost
from railwright.errors import CutOffError, InputError, TooLargeError
from railwright.operations.auditing.as_found import Variant, joined
from railwright.operations.auditing.sampling import sampling_keys, sampling_notes, to_sample
from railwright.results.records import WorkloadResult
from railwright.run.workload import ProgressCallback, fabric_of, run_workloads

COSTING = "Cost"
"""What the names of its tasks begin with."""
_NOISE = "Each cost comes from one seed. Under congestion control, a few percent either way is chance."
_HANGS = "Until hosts send packets that fit a smaller MTU, jobs hang."


@dataclass(frozen=True)
class _Method:
    """How the workloads run, in keys of the design."""

    names: list[str]
    engine: dict[str, object] = field(default_factory=dict)
    sampling: dict[str, object] = field(default_factory=dict)
    sampled: list[str] = field(default_factory=list)

    def run(self, design: Design, keys: dict[str, object], watch: ProgressCallback) -> dict[str, WorkloadResult]:
        whole, results = [name for name in self.names if name not in self.sampled], dict[str, WorkloadResult]()
        for names, sampling in ((whole, {}), (self.sampled, self.sampling)):
            if names:
                changed = design.changed(self.engine | sampling | keys)
                results |= run_workloads(changed, fabric_of(changed), names, watch)
        return {name: results[name] for name in self.names}


class Costing:
    """Holds the costs so far, and what they cannot see, so that an interruption loses neither."""

    def __init__(self, design: Design, names: list[str], watch: ProgressCallback) -> None:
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

        def watch(number: int, what: str) -> ProgressCallback:
            return lambda task, done: self._watch(f"{COSTING} {number} of {runs}, {what}: {task}", done)

        try:
            method = _method(design, self._names, variants, watch(1, "as designed"))
            intended = method.run(design, {}, watch(1, "as designed"))
        except InputError as error:
            cause = f"the design could not be simulated: {error.cause}"
            self.notes.append(f"The differences have no cost in time, as {cause}")
            return
        self.notes += [_HANGS] if any(each.setting == "mtu" for each in variants) else []
        simulation = design.changed(method.engine | method.sampling).simulation
        self.notes += [*sampling_notes(simulation, {name: intended[name] for name in method.sampled}), _NOISE]
        finishing = []
        for number, variant in enumerate(variants, 2):
            if self._finishes(method, variant, intended, watch(number, variant.setting)):
                finishing.append(variant)
        if len(finishing) > 1:
            self._finishes(method, joined("all", finishing), intended, watch(runs, "all"))

    def _finishes(
        self, method: _Method, variant: Variant, intended: Mapping[str, WorkloadResult], watch: ProgressCallback
    ) -> bool:
        """Keeps its cost. A run over the limit of size has none, as it shows no fault of the network."""
        try:
            self.costs.append(_cost(self._design, method, variant, intended, watch))
        except TooLargeError as error:
            self.notes.append(f"The run for {variant.setting} is too large to simulate: {error.cause}")
            return False
        return not self.costs[-1].failure


def _method(design: Design, names: list[str], variants: Sequence[Variant], watch: ProgressCallback) -> _Method:
    if design.simulation.engine == "packet":
        return _Method(names, sampled=names if design.simulation.phases else [])
    if not any(each.needs_packets for each in variants):
        return _Method(names)
    sampled = to_sample(design, _Method(names).run(design, {}, watch))
    sampling = sampling_keys(design.simulation, variants) if sampled else {}
    return _Method(names, {"simulation.engine": "packet"}, sampling, sampled)


def _cost(
    design: Design, method: _Method, variant: Variant, intended: Mapping[str, WorkloadResult], watch: ProgressCallback
) -> DriftCost:
    keys = dict(variant.keys)
    if variant.failures:
        keys["failures"] = [*design.to_dict()["failures"], *variant.failures]
    workloads, failure = {}, None
    try:
        for name, result in method.run(design, keys, watch).items():
            time_s, intended_s, counters = result.timed[1], intended[name].timed[1], result.counters or {}
            workloads[name] = WorkloadCost(
                measure=result.timed[0],
                intended_s=intended_s,
                time_s=time_s,
                slowdown=time_s / intended_s if intended_s else 1,
                drops=counters.get("drops"),
                pause_frames=counters.get("pause_frames"),
            )
    except TooLargeError:
        raise
    except CutOffError as error:
        failure = error.cause.partition(". ")[0].rstrip(".") + "."  # The rest advises on a design's own failures.
    except InputError as error:
        failure = error.cause
    assignments = [f"{key}={json.dumps(value)}" for key, value in (method.engine | method.sampling | keys).items()]
    return DriftCost(
        setting=variant.setting,
        devices=variant.devices,
        workloads=workloads,
        assuming=variant.assuming,
        failure=failure,
        set=assignments,
    )
