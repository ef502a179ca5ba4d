"""Simulates the settings that were found beside the intended ones."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from railwright.design.design import Design
from railwright.devices.audit.record import DriftCost, WorkloadCost
from railwright.errors import CutOffError, InputError, TooLargeError
from railwright.operations.auditing.as_found import Variant, joined
from railwright.operations.auditing.sampling import sampling_keys, sampling_notes, to_sample
from railwright.run.variants import Baseline, Rerun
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

    def run(self, design: Design, progress: ProgressCallback) -> list[Baseline]:
        """The workloads that run whole, and then those that are sampled."""
        whole = [name for name in self.names if name not in self.sampled]
        fabric = fabric_of(design)
        return [
            Baseline.run(design.changed(self.engine | sampling), fabric, names, progress)
            for names, sampling in ((whole, {}), (self.sampled, self.sampling))
            if names
        ]


class Costing:
    """Holds the costs so far, and what they cannot see, so that an interruption loses neither."""

    def __init__(self, design: Design, names: list[str], progress: ProgressCallback) -> None:
        self._design, self._names, self._progress = design, names, progress
        self.costs: list[DriftCost] = []
        self.notes: list[str] = []

    def simulate(self, variants: Sequence[Variant]) -> None:
        if not variants:
            return
        if not self._names:
            self.notes.append("The differences have no cost in time, as the design has no workloads. Add one.")
            return
        design, runs = self._design, 1 + len(variants) + (len(variants) > 1)

        def progress(number: int, what: str) -> ProgressCallback:
            return lambda task, done: self._progress(f"{COSTING} {number} of {runs}, {what}: {task}", done)

        try:
            method = _method(design, self._names, variants, progress(1, "as designed"))
            intended = method.run(design, progress(1, "as designed"))
        except InputError as error:
            cause = f"the design could not be simulated: {error.cause}"
            self.notes.append(f"The differences have no cost in time, as {cause}")
            return
        if any(each.setting == "mtu" for each in variants):
            self.notes.append(_HANGS)
        if method.sampled:
            self.notes += sampling_notes(intended[-1].design.simulation, intended[-1].results)
        self.notes.append(_NOISE)
        finishing = []
        for number, variant in enumerate(variants, 2):
            if self._finishes(method, variant, intended, progress(number, variant.setting)):
                finishing.append(variant)
        if len(finishing) > 1:
            self._finishes(method, joined("all", finishing), intended, progress(runs, "all"))

    def _finishes(
        self, method: _Method, variant: Variant, intended: Sequence[Baseline], progress: ProgressCallback
    ) -> bool:
        """Keeps its cost. A run over the limit of size has none, as it shows no fault of the network."""
        try:
            self.costs.append(_cost(self._design, method, variant, intended, progress))
        except TooLargeError as error:
            self.notes.append(f"The run for {variant.setting} is too large to simulate: {error.cause}")
            return False
        return not self.costs[-1].failure


def _method(design: Design, names: list[str], variants: Sequence[Variant], progress: ProgressCallback) -> _Method:
    if design.simulation.engine == "packet":
        return _Method(names, sampled=names if design.simulation.phases else [])
    if not any(each.needs_packets for each in variants):
        return _Method(names)
    sampled = to_sample(design, run_workloads(design, fabric_of(design), names, progress))
    sampling = sampling_keys(design.simulation, variants) if sampled else {}
    return _Method(names, {"simulation.engine": "packet"}, sampling, sampled)


def _cost(
    design: Design, method: _Method, variant: Variant, intended: Sequence[Baseline], progress: ProgressCallback
) -> DriftCost:
    keys = dict(variant.keys)
    if variant.failures:
        keys["failures"] = [*design.to_dict()["failures"], *variant.failures]
    workloads = {}
    failure = None
    try:
        reruns = {name: rerun for each in intended for name, rerun in each.rerun(progress, changes=keys).items()}
        workloads = {name: _workload_cost(reruns[name]) for name in method.names}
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


def _workload_cost(rerun: Rerun) -> WorkloadCost:
    measure, time_s = rerun.result.timed
    counters = rerun.result.counters or {}
    return WorkloadCost(
        measure=measure,
        intended_s=rerun.baseline.timed[1],
        time_s=time_s,
        slowdown=rerun.slowdown,
        drops=counters.get("drops"),
        pause_frames=counters.get("pause_frames"),
    )
