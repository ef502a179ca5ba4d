"""The path between two ranks, against a search of all simple paths."""

import numpy as np
import pytest

import railwright
from railwright.errors import CutOffError
from railwright.run.workload import fabric_of
from railwright.workloads.run import Run


def run_on(topology, failures=()):
    networks = {"backend": {"topology": topology}}
    fabric = fabric_of(railwright.load({"networks": networks, "failures": list(failures)}))
    return Run(fabric, np.arange(fabric.servers.gpus), seed=1, job=None, trace=None)


def table(folder, cables):
    (folder / "links.csv").write_text("a,b,gbps,length_m\n" + "".join(f"{a},{b},100,{m}\n" for a, b, m in cables))
    return {"kind": "custom", "links": str(folder / "links.csv")}


def paths(cables, node, end, seen=()):
    if node == end:
        yield []
    for a, b, length in cables:
        for here, there in ((a, b), (b, a)):
            if here == node and there not in seen:
                yield from ([length, *rest] for rest in paths(cables, there, end, (*seen, node)))


@pytest.mark.parametrize("seed", range(5))
def test_it_has_the_fewest_cables_and_then_the_least_length(tmp_path, seed):
    ends = [("h0", "l0"), ("h1", "l1"), *((f"l{leaf}", f"s{spine}") for leaf in range(2) for spine in range(3))]
    lengths = np.random.default_rng(seed).integers(1, 100, len(ends)).tolist()
    cables = [(a, b, length) for (a, b), length in zip(ends, lengths, strict=True)]
    found = run_on(table(tmp_path, cables)).path(0, 1)
    assert (len(found), sum(each.length_m for each in found)) == min(
        (len(each), sum(each)) for each in paths(cables, "h0", "h1")
    )
    assert [each.dst for each in found[:-1]] == [each.src for each in found[1:]]


def test_it_avoids_what_is_down(tmp_path):
    cables = [("h0", "l0", 1), ("h1", "l1", 1), ("l0", "s0", 5), ("l1", "s0", 5), ("l0", "s1", 9), ("l1", "s1", 9)]
    down = [{"kind": "switch_down", "switch": name} for name in ("s0", "s1")]
    assert sum(each.length_m for each in run_on(table(tmp_path, cables), down[:1]).path(0, 1)) == 20
    with pytest.raises(CutOffError):
        run_on(table(tmp_path, cables), down).path(0, 1)
