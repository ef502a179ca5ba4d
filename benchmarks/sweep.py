"""Two workers against one on a sweep of 64 runs: as local processes, and under a Dask scheduler on this machine.

Times are of the whole command, so they include starting its processes, but not starting Dask. It needs two idle cores.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from process import RAILWRIGHT, measure

DESIGN = Path(__file__).parent.parent / "examples" / "studies" / "oversubscription.yaml"
TARGET = 1.7


@contextmanager
def processes(count: int) -> Iterator[Sequence[object]]:
    yield "--jobs", count


@contextmanager
def dask(count: int) -> Iterator[Sequence[object]]:
    from distributed import LocalCluster

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=count, threads_per_worker=1, **loopback) as cluster:
        yield "--scheduler", cluster.scheduler_address


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=16, help="each makes four runs")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="changes the design")
    options = parser.parse_args()
    vary = ["networks.backend.topology.oversubscription=1,3,7,15", f"simulation.seed=1..{options.seeds}"]
    changes = ["simulation.engine=flow", *options.set]  # Short runs, on which the workers' own cost shows most.
    flags = [*(f"--vary={each}" for each in vary), *(f"--set={each}" for each in changes)]

    print(f"| Workers | Runs | One (s) | Two (s) | Ratio (target {TARGET}) |\n|---|--:|--:|--:|--:|")
    for name, workers in (("Local processes", processes), ("Dask", dask)):
        usages = []
        for count in (1, 2):
            with workers(count) as where:
                usages.append(measure([RAILWRIGHT, "sweep", DESIGN, "--json", *flags, *where]))
        one, two = usages
        runs = json.loads(one.output)["runs"]
        if runs != json.loads(two.output)["runs"] or any(run["why_failed"] for run in runs):
            raise SystemExit("A run failed, or two workers gave other results than one.")
        print(
            f"| {name} | {len(runs)} | {one.wall_s:.1f} | {two.wall_s:.1f} | {one.wall_s / two.wall_s:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
