"""Collectives against nccl-tests on real clusters."""

from collections.abc import Iterator, Sequence

import numpy as np

from railwright.arrays import Floats
from railwright.units import format_bytes, format_seconds
from validation.cases import Case, backend, on, read_rows
from validation.fit import Constant, Fit
from validation.page import Page
from validation.plot import agreement

LARGE_BYTES = 64 * 2**20
ROLES = {"fit": "In the fit", "check": "Never fitted", "other fabric": "Never fitted: EFA and Slingshot"}

_A100, _ALL = on("dgx-a100"), on("dgx-a100", "dgx-h100", "dgx-b200", "gb200-nvl72")
_LIBRARY, _SCALE_UP = "cluster.server.library", "cluster.server.scale_up"


CONSTANTS = [
    Constant("NCCL `ring_post`, LL128", f"{_LIBRARY}.ring_post.ll128", 2e-6, _ALL, "s"),
    Constant("NCCL `ring_post`, Simple", f"{_LIBRARY}.ring_post.simple", 6e-6, _ALL, "s"),
    Constant("NCCL `send_post`", f"{_LIBRARY}.send_post", 2e-6, _ALL, "s"),
    Constant("NCCL `all_to_all_efficiency`", f"{_LIBRARY}.all_to_all_efficiency", 1.0, _ALL),
    Constant("A100 `block_bandwidth`", "cluster.server.gpu.block_bandwidth", 20e9, _A100, "B/s"),
    Constant("NVLink 3 `latency`", f"{_SCALE_UP}.latency", 0.6e-6, _A100, "s"),
    Constant("NVLink 5 `latency`", f"{_SCALE_UP}.latency", 0.6e-6, on("dgx-b200"), "s"),
    Constant("NVL72 `reduction_bandwidth`", f"{_SCALE_UP}.reduction_bandwidth", 539e9, on("gb200-nvl72"), "B/s"),
]


def cases() -> list[Case]:
    times: dict[str, dict[int, float]] = {}
    for row in read_rows("collective_times.csv", ("series", "size_bytes", "time_us")):
        times.setdefault(row["series"], {})[int(row["size_bytes"])] = float(row["time_us"]) * 1e-6
    hardware = ("server", "gpus", "gpus_per_server", "nics", "gbps", "transport")
    rows = read_rows("collectives.csv", ("series", "role", "op", *hardware, "algorithm", "protocol", "source"))
    return [_case(row, times[row["series"]]) for row in rows]


def _case(row: dict[str, str], times_s: dict[int, float]) -> Case:
    server = {"base": row["server"], "gpus": int(row["gpus_per_server"]), "nics": int(row["nics"])}
    switch = "quantum-2" if row["algorithm"] == "sharp" else "generic"
    workload = {"kind": "collective", "sizes": list(times_s)} | {k: row[k] for k in ("op", "algorithm", "protocol")}
    design = {
        "cluster": {"gpus": int(row["gpus"]), "server": server},
        "networks": backend(row["transport"], switch=switch, link={"speed": f"{row['gbps']}G"}),
        "workloads": {"w": workload},
    }
    measured_s = np.array(list(times_s.values()))
    return Case(row["series"], row["role"], row["source"], design, measured_s, lambda w: [p.time_s for p in w.points])


def mean_errors(chosen: Sequence[Case], predicted: dict[str, Floats]) -> tuple[float, float]:
    """From 64 MiB, and over all sizes. Each series counts once."""
    means = []
    for case in chosen:
        errors = np.abs(case.errors(predicted[case.name]))
        large = np.array(case.design["workloads"]["w"]["sizes"]) >= LARGE_BYTES
        means.append((errors[large].mean(), errors.mean()))
    large, overall = np.mean(means, axis=0)
    return large, overall


def write(page: Page) -> None:
    every = cases()
    results = {case.name: case.result() for case in every}
    predicted = {case.name: np.array(case.times_s(results[case.name])) for case in every}
    by_role = {title: [case for case in every if case.role == role] for role, title in ROLES.items()}
    fit = Fit(CONSTANTS, every, predicted)
    left_out = fit.left_out()

    def means(chosen: Sequence[Case], times: dict[str, Floats]) -> list[str]:
        return [f"{error:.1%}" for error in mean_errors(chosen, times)]

    page.heading("Collectives")
    page.text(
        """Sweeps of nccl-tests from 1 KiB, taking the faster of the in-place and out-of-place times. Clusters of like
        hardware differ by about 14%. EFA and Slingshot, whose software is slower, are simulated as RoCE."""
    )
    summary = [(title, len(chosen), *means(chosen, predicted)) for title, chosen in by_role.items()]
    summary.insert(1, ("Left out", len(left_out), *means(by_role["In the fit"], left_out)))
    page.table(("Cases", "Series", "Mean error from 64 MiB", "Over all sizes"), summary)
    groups = {
        title: (np.concatenate([c.measured_s for c in chosen]), np.concatenate([predicted[c.name] for c in chosen]))
        for title, chosen in by_role.items()
    }
    page.plot("collectives", "Predicted against measured collectives", agreement(groups, "time", format_seconds))

    def series(case: Case) -> list[object]:
        fitted = means([case], left_out) if case.role == "fit" else ["never fitted", ""]
        return [case.link, case.design["cluster"]["gpus"], *means([case], predicted), *fitted]

    def points(case: Case) -> Iterator[list[object]]:
        for point, measured_s in zip(results[case.name].points, case.measured_s, strict=True):
            times = [format_seconds(measured_s), format_seconds(point.time_s), f"{point.time_s / measured_s - 1:+.0%}"]
            yield [case.name, format_bytes(point.size_bytes), *times, f"{point.algorithm}, {point.protocol}"]

    columns = ("Series", "GPUs", "From 64 MiB", "All sizes", "Left out, from 64 MiB", "Left out, all sizes")
    page.table(columns, [series(case) for chosen in by_role.values() for case in chosen])
    page.text("Three published sweeps that we know of are not compared:")
    page.bullets(
        [
            "128 A100s in CoreWeave's nccl-tests of 2022, which level off at 45 GB/s with an unknown number of NICs.",
            """32 B200s on EFA in Stas Bekman's Machine Learning Engineering, timed from PyTorch with its overhead.""",
            """8 A100s in the same book, all driven by one process, which slows the small sizes. Its plateau gives
            NVLink 3's `efficiency`.""",
        ]
    )
    page.text(
        """Other constants are NCCL's own, or come from single measurements that the catalog cites. `send_post` is kept
        below its best fit, which one cluster of two servers decides and the larger clusters contradict. NVLink 5's
        `latency` and NVL72's `reduction_bandwidth` rest on one series each, so for B200 and GB200 trust only the errors
        when left out. No constant is fitted to the sweeps on 2 and 20 racks, but they guided which of NCCL's rules for
        choosing a tree are followed."""
    )
    fit.write(page)
    columns = ("Series", "Size", "Measured", "Predicted", "Error", "Algorithm")
    page.table(columns, [row for case in every for row in points(case)], folded_under="Every point")
