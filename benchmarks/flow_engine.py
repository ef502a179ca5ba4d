"""The flow engine beside SimGrid, on the same flows in one run.

Both run a three-tier 400G fat tree with one path per flow: a hashed one here, a d-mod-k one in SimGrid. The times
leave out building the fabric and include routing the flows. Needs Debian's python3-simgrid.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

import railwright
from railwright.arrays import Floats
from railwright.engine.base import run_to_end
from railwright.engine.flow import FlowEngine
from railwright.run.workload import fabric_of
from railwright.workloads.flow_list import FlowList

LINK_BPS = 400e9


class Case(NamedTuple):
    ports: int
    workload: str
    flows: int = 0
    load: float = 0

    @property
    def hosts(self) -> int:
        return self.ports**3 // 4


HEADLINE = Case(16, "random", 10_000, 0.6)
CASES = [
    *(Case(ports, workload) for workload in ("permutation", "mixed sizes") for ports in (8, 16)),
    Case(8, "random", 20_000, 0.3),
    Case(8, "random", 20_000, 0.6),
    Case(16, "random", 20_000, 0.3),
    HEADLINE,
    Case(16, "random", 10_000, 0.9),
]


def make_flows(case: Case) -> FlowList:
    rng, hosts = np.random.default_rng(1), case.hosts
    count = case.flows or hosts
    size = np.full(count, 1e8) if case.workload == "permutation" else np.round(10 ** rng.uniform(7, 9, count))
    if case.workload != "random":
        cycle = rng.permutation(hosts)
        return FlowList(cycle, np.roll(cycle, 1), size, np.zeros(count))
    src = rng.integers(hosts, size=count)
    window_s = size.sum() * 8 / (case.load * hosts * LINK_BPS)
    return FlowList(src, (src + rng.integers(1, hosts, count)) % hosts, size, np.sort(rng.uniform(0, window_s, count)))


def run_ours(case: Case, flows: FlowList) -> tuple[float, Floats]:
    backend = {"switch": {"ports": case.ports}, "link": {"delay": 0}, "transport": "ideal", "load_balancing": "ecmp"}
    fabric = fabric_of(
        railwright.load({"cluster": {"gpus": case.hosts, "server": "bare"}, "networks": {"backend": backend}})
    )
    assert fabric.backend.graph.routes  # The tables are set-up.
    began = time.process_time()
    schedule = flows.schedule(case.hosts)
    trace = run_to_end(FlowEngine(fabric, schedule.transfers, seed=1), schedule.operations)
    return time.process_time() - began, trace.delivered_s


def run_simgrid(python: str, case: Case, flows: FlowList) -> tuple[float, Floats]:
    rows = zip(flows.src.tolist(), flows.dst.tolist(), map(int, flows.size_bytes), flows.start_s.tolist(), strict=True)
    request = json.dumps({"ports": case.ports, "link_bps": LINK_BPS, "flows": list(rows)})
    script = Path(__file__).with_name("simgrid_side.py")
    done = subprocess.run([python, script], input=request, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"SimGrid did not run under {python}. Is python3-simgrid installed?\n{done.stderr}")
    answer = json.loads(done.stdout)
    return answer["cpu_s"], np.array(answer["finish_s"])


def peak_active(start_s: Floats, finish_s: Floats) -> int:
    return int((np.arange(1, len(start_s) + 1) - np.searchsorted(np.sort(finish_s), start_s, side="right")).max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default="/usr/bin/python3", help="an interpreter that can import simgrid")
    parser.add_argument("--headline", action="store_true", help="run only 1,024 hosts at 60%% load")
    options = parser.parse_args()

    print("| Hosts | Workload | Flows | Peak active, ours / SimGrid | Flows/s, ours | Flows/s, SimGrid | Ratio |")
    print("|--:|---|--:|--:|--:|--:|--:|")
    for case in [HEADLINE] if options.headline else CASES:
        flows = make_flows(case)
        (ours_s, ours), (theirs_s, theirs) = run_ours(case, flows), run_simgrid(options.python, case, flows)
        count, name = len(flows.src), f"{case.workload}, {case.load:.0%} load" if case.load else case.workload
        peaks = " / ".join(f"{peak_active(flows.start_s, finish_s):,}" for finish_s in (ours, theirs))
        rates = f"{count / ours_s:,.0f} | {count / theirs_s:,.0f}"
        print(f"| {case.hosts:,} | {name} | {count:,} | {peaks} | {rates} | {theirs_s / ours_s:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
