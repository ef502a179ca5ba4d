import json
from pathlib import Path

import pytest
from support import cluster, flow_table, simulate

import railwright
from railwright.errors import InputError
from railwright.exporters import chakra

EXAMPLES = Path(__file__).parents[3] / "examples" / "traces"
MODEL = {"base": "llama-3-8b", "layers": 4}
TRAINING = {"kind": "training", "model": MODEL, "global_batch": 8, "seq_len": 2048}


def exported(folder, design, workload):
    railwright.plan(railwright.load(design, {"workloads": {"w": workload}})).export("chakra", folder / "out")
    return {"kind": "trace", "format": "chakra", "path": str(folder / "out")}


@pytest.mark.parametrize(
    "workload",
    [
        TRAINING | {"parallel": {"tp": 2, "pp": 2, "virtual_stages": 2}},
        TRAINING | {"parallel": {"tp": 2, "cp": 2}},
        TRAINING | {"model": {"base": "mixtral-8x7b", "layers": 2}, "parallel": {"tp": 2, "ep": 4}},
        {"kind": "collective", "op": "all_gather", "sizes": ["1MiB", "1GiB"]},
        {"kind": "collective", "op": "send_recv", "sizes": ["1GiB"]},
        {"kind": "flows", "pattern": "permutation", "size": "200MB"},
        {"kind": "trace", "format": "simai", "path": str(EXAMPLES / "pipeline.txt")},
    ],
)
def test_a_workload_read_back_takes_about_its_own_time(tmp_path, workload):
    design = cluster(16, "dgx-h100", load_balancing="spray")
    original, replayed = simulate(design, workload), simulate(design, exported(tmp_path, design, workload))
    assert replayed.time_s == pytest.approx(original.time_s, rel=0.02)
    assert replayed.bytes == pytest.approx(original.bytes, rel=1e-4)


def test_flows_keep_their_start_times(tmp_path):
    flows = flow_table(tmp_path, [(0, 1, 10**6, 3e-3), (0, 2, 10**6, 1e-3), (3, 0, 10**6, 0)])
    activity = simulate(cluster(4), exported(tmp_path, cluster(4), flows)).activity
    sent = activity.dst >= 0
    assert dict(zip(activity.dst[sent], activity.start_s[sent], strict=True)) == pytest.approx({1: 3e-3, 2: 1e-3, 0: 0})


def test_ranks_are_the_jobs_own_and_an_earlier_export_does_not_join_in(tmp_path):
    exported(tmp_path, cluster(8), {"kind": "collective", "sizes": [1000]})
    replay = exported(tmp_path, cluster(8), {"kind": "collective", "sizes": [1000], "ranks": [7, 2]})
    assert json.loads((tmp_path / "out" / "w.groups.json").read_text()) == {"1": [0, 1]}
    assert simulate(cluster(8), replay).gpus == 2


def test_what_cannot_be_written_is_refused_with_the_reason(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="w: Chakra has no triggers"):
        exported(tmp_path, cluster(16), {"kind": "trace", "format": "htsim", "path": str(EXAMPLES / "relay.cm")})
    monkeypatch.setattr(chakra, "MAX_OPERATIONS", 10)
    with pytest.raises(InputError, match="w: it has 16 nodes, over the limit of 10"):
        exported(tmp_path, cluster(16), {"kind": "collective", "sizes": [1000]})
    assert not (tmp_path / "out").exists()
