"""What an imported design takes over from its plan."""

from typing import Any

from railwright.design.design import Design
from railwright.design.origin import as_written
from railwright.errors import InputError
from railwright.run.workload import fabric_of, placed_job


def inherited(plan: Design, gpus: int) -> tuple[dict[str, Any], list[str]]:
    """Blocks of the design, and a sentence for each workload that the GPUs found cannot run."""
    written = as_written(plan)
    # An imported design has no storage network.
    names = [name for name, each in plan.workloads.items() if not each.needs_storage]
    misfits = _misfits(plan, names, gpus)
    workloads = {name: written["workloads"][name] for name in names if name not in misfits}
    others = {block: written[block] for block in ("parts", "simulation") if written.get(block)}
    left_out = [f"The design leaves out {name}, as it has {gpus:,} GPUs: {why}" for name, why in misfits.items()]
    return {"workloads": workloads} | others, left_out


def _misfits(plan: Design, names: list[str], gpus: int) -> dict[str, str]:
    if plan.cluster and plan.cluster.gpus == gpus:
        return {}
    try:
        resized = plan.changed({"cluster.gpus": gpus, "failures": []})
        fabric = fabric_of(resized)
    except InputError:  # The plan's topology has no such size, which says nothing about its workloads.
        return {}
    causes = {}
    for name in names:
        try:
            placed_job(resized, fabric, name)
        except InputError as error:
            causes[name] = error.cause
    return causes
