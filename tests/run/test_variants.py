"""A what-if rerun keeps jobs and routes. It must still give what a fresh run of the changed design gives."""

import pytest
from support import cluster

from railwright.design.design import load
from railwright.run.simulate import simulate_design
from railwright.run.variants import Baseline
from railwright.run.workload import fabric_of, no_progress, run_workloads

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
        assert design.changed(each.set) == changed
        assert each.time_s == run_workloads(changed, fabric_of(changed), ["w"], no_progress)["w"].time_s


def test_a_job_that_trials_shaped_is_not_kept():
    # Without a library to choose the algorithm, each is tried on the fabric.
    workloads = {"tried": {"kind": "collective"}, "fixed": {"kind": "collective", "algorithm": "ring"}}
    design = load(cluster(8), {"workloads": workloads})
    baseline = Baseline.run(design, fabric_of(design), list(workloads), no_progress, keep_jobs=True)
    assert list(baseline.jobs) == ["fixed"]


@pytest.mark.parametrize(
    "changes",
    [
        {"networks.backend.link.speed": "100G"},
        {"cluster.server.scale_up.bandwidth": "1GB/s"},
        {"failures": [{"kind": "switch_down", "switch": "spine0"}]},
        {"workloads.w.sizes": ["1GiB"]},
    ],
    ids=lambda each: next(iter(each)),
)
def test_a_rerun_equals_a_fresh_run(changes):
    design = load(CROWDED, {"workloads": {"w": {"kind": "collective", "op": "all_to_all", "sizes": ["64MiB"]}}})
    baseline = Baseline.run(design, fabric_of(design), ["w"], no_progress)
    rerun = baseline.rerun(no_progress, changes=changes)["w"]
    changed = design.changed(changes)
    fresh_s = run_workloads(changed, fabric_of(changed), ["w"], no_progress)["w"].time_s
    assert rerun.result.time_s == fresh_s
    assert rerun.slowdown == fresh_s / baseline.results["w"].time_s > 1
    assert rerun.speedup == pytest.approx(1 / rerun.slowdown)
