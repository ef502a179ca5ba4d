"""How commands' time and memory grow when one input is ten times as large. Start-up is measured apart and taken off.

The other benchmarks cover many configs, long traces and counters, exports of configs, training and the engines.
"""

import argparse
import json
import tempfile
from collections.abc import Callable, Iterable
from contextlib import chdir
from pathlib import Path

from process import RAILWRIGHT, Usage, measure

Words = list[object]
SMALL = {"cluster": {"gpus": 64}, "networks": {"backend": {"transport": "roce"}}, "simulation": {"what_if": False}}
COLLECTIVE = {"kind": "collective", "sizes": ["1GiB"]}


def file(name: str, *parts: Iterable[str]) -> Path:
    with Path(name).open("w") as out:
        for lines in parts:
            out.writelines(f"{line}\n" for line in lines)
    return Path(name).absolute()


def design(**blocks: object) -> Path:
    return file("design.json", [json.dumps(SMALL | blocks)])


def simulated(**workload: object) -> Words:
    return ["simulate", design(workloads={"w": workload})]


def flows(rows: int) -> Words:
    lines = (f"{n % 64},{(n + 9) % 64},100000,{n * 1e-6:.6f}" for n in range(rows))
    return simulated(kind="flows", file=str(file("flows.csv", ["src,dst,size_bytes,start_s"], lines)))


def requests(rows: int) -> Words:
    lines = (
        json.dumps({"timestamp": 20 * n, "input_length": 900, "output_length": 20, "hash_ids": [n % 7, 7 + n]})
        for n in range(rows)
    )
    return simulated(kind="inference", requests={"file": str(file("requests.jsonl", lines))})


def cables(hosts: int) -> list[tuple[str, str]]:
    uplinks = [(f"leaf{leaf}", f"spine{spine}") for leaf in range(-(-hosts // 32)) for spine in range(4)]
    return [(f"h{host}", f"leaf{host // 32}") for host in range(hosts)] + uplinks


def links(hosts: int) -> Words:
    table = file("links.csv", ["a,b,gbps"], (f"{a},{b},400" for a, b in cables(hosts)))
    return ["plan", design(cluster=None, networks={"backend": {"topology": {"kind": "custom", "links": str(table)}}})]


def lldp(hosts: int) -> Words:
    said: dict[str, dict[str, list[dict[str, str]]]] = {}
    for a, b in cables(hosts):
        neighbour = {"port": f"to-{a}", "neighborDevice": a, "neighborPort": f"to-{b}"}
        said.setdefault(b, {"lldpNeighbors": []})["lldpNeighbors"].append(neighbour)
    return ["import", file("lldp.json", [json.dumps(said)]), "--hosts", "h*", "--speed", "400G", "--out", "twin"]


def log(lines: int) -> Words:
    ranks = (f"# Rank {n} Group 0 Pid 7 on server{n // 8} device {n % 8} [0x1b] NVIDIA H100" for n in range(64))
    noise = (f"server{n % 8}:7:7 [0] NCCL INFO Channel {n}/0 : 1[1] -> 9[1] via NET/IB/1/GDRDMA" for n in range(lines))
    row = "1073741824 268435456 float sum -1" + " 5600.0 191.74 377.49 0" * 2
    path = file("all_reduce.log", ["# nThread 1 nGpus 1"], ranks, noise, [row, "# Out of bounds values : 0 OK"])
    return ["diagnose", path, "--design", design()]


def long_config(target: str) -> Callable[[int], Words]:
    """The length of one config follows from the switch's ports and tenants."""

    def audited(ports: int) -> Words:
        backend = {"transport": "roce", "switch": {"base": "generic", "ports": ports}}
        tenants = {f"t{n}": {"servers": n} for n in range(ports // 4)}
        path = design(cluster={"gpus": ports, "server": "bare"}, networks={"backend": backend}, tenants=tenants)
        measure([RAILWRIGHT, "export", path, "--target", target, "--out", "configs"])
        return ["audit", "configs"]

    return audited


def sized(command: str, *options: str) -> Callable[[int], Words]:
    return lambda gpus: [command, design(cluster={"gpus": gpus}, workloads={"w": COLLECTIVE}), *options]


def many_workloads(count: int) -> Words:
    workloads = {f"w{n}": {"kind": "flows", "gpus": 2} for n in range(count)}
    return ["simulate", design(workloads=workloads), "--report", "report.html"]


def many_failures(count: int) -> Words:
    failures = [{"kind": "slow_gpu", "rank": n, "factor": 1.5} for n in range(count)]
    return ["plan", design(cluster={"gpus": 4096}, failures=failures)]


CASES: dict[str, tuple[str, int, int, Callable[[int], Words]]] = {
    "plan": ("GPUs", 64, 32_768, sized("plan", "--report", "report.html")),
    "simulate": ("GPUs", 64, 8192, sized("simulate", "--report", "report.html")),
    "compare": ("GPUs", 64, 4096, sized("compare", "design.json", "--seeds", "2", "--jobs", "1")),
    "cables": ("GPUs", 64, 16_384, sized("export", "--target", "cables", "--out", "out")),
    "burn-in": ("GPUs", 64, 4096, sized("export", "--target", "burn-in", "--out", "out")),
    "workloads": ("workloads", 1, 20, many_workloads),
    "failures": ("failures", 1, 200, many_failures),
    "flows": ("rows", 10, 20_000, flows),
    "requests": ("requests", 10, 2000, requests),
    "links": ("hosts", 64, 4096, links),
    "lldp": ("hosts", 64, 4096, lldp),
    "log": ("lines", 0, 50_000, log),
    **{nos: ("ports", 4, 96, long_config(nos)) for nos in ("sonic", "cumulus", "eos", "nxos", "junos")},
}
"""What grows, its size for a run that is all start-up, its base size, and what makes the command."""


def run(command: Callable[[int], Words], size: int) -> Usage:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        words = command(size)
        return measure([RAILWRIGHT, *words], statuses=(0, 1) if words[0] in ("audit", "diagnose") else (0,))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=f"of {', '.join(CASES)}")
    print("| Case | Ten times the base | CPU time (s) | Peak memory (MB) | Growth in time | In memory |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in parser.parse_args().cases:
        unit, least, base, command = CASES[name]
        start, one, ten = (run(command, size) for size in (least, base, 10 * base))
        # The floors keep a job that is lost in the noise of start-up from showing a vast ratio.
        time = (ten.cpu_s - start.cpu_s) / max(one.cpu_s - start.cpu_s, 0.1)
        memory = (ten.peak_mb - start.peak_mb) / max(one.peak_mb - start.peak_mb, 5)
        cells = f"{10 * base:,} {unit} | {ten.cpu_s:.1f} | {ten.peak_mb:,.0f} | {time:.1f}× | {memory:.1f}×"
        print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
