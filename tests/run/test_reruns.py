"""A what-if rerun keeps jobs and routes. It must still give what a fresh run of the changed design gives."""

import pytest
from support import cluster

from railwright.design.design import load
from railwright.run.simulate import simulate_design
from railwright.run.workload import fabric_of, run_workload

CROWDED = cluster(128, "dgx-h100", transport="roce", switch={"ports": 16}, topology={"kind": "clos", "rails": 1})
TRAINING = {"kind": "training", "model": "llama-3-8b", "parallel": {"tp": 1, "pp": 2}, "global_batch": 128}


@pytest.mark.parametrize(
    "workload", [TRAINING, {"kind": "flows", "pattern": "permutation", "size": "1GB"}], ids=lambda each: each["kind"]
)
def test_each_what_if_equals_a_fresh_run(workload):
    design = load(CROWDED, {"workloads": {"w": workload}})
    tried = simulate_design(design).workloads["w"].what_if
    assert {"spray", "queue-pairs"} <= {each.name for each in tried}
    for each in tried:
        changed = design.changed([f"{key}={value}" for key, value in each.set.items()])
        assert each.time_s == run_workload(changed, fabric_of(changed), "w").time_s


def test_a_job_that_trials_shaped_is_not_kept():
    # Without a library to choose the algorithm, each is tried on the fabric.
    workloads = {"tried": {"kind": "collective"}, "fixed": {"kind": "collective", "algorithm": "ring"}}
    design, kept = load(cluster(8), {"workloads": workloads}), {}
    for name in workloads:
        run_workload(design, fabric_of(design), name, kept=kept)
    assert list(kept) == ["fixed"]
