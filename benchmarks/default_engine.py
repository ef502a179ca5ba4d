"""The default engine beside the packet engine, the flow engine and htsim, in one run.

Times are the CPU time of the whole process. Where the default takes about as long as starting Python, the time of a
run that simulates nothing is taken off both sides, and the row says so. htsim is ultraethernet/uet-htsim; give the path
of its built `htsim_uec`.
"""

import argparse
import json
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from packet_engine import Case
from process import RAILWRIGHT, Usage, compile_package, measure

DEMO = Path(__file__).parent.parent / "examples" / "llama-3-405b.yaml"
WEB_ECN = {"kind": "roce", "ecn": {"kmin": "30kB", "kmax": "30kB", "pmax": 1}}
SLOW_LINKS = {"kind": "random_links", "fraction": 0.05, "factor": 0.25}
GPT_13B = {
    "base": "llama-3-8b",
    "layers": 40,
    "hidden": 5120,
    "ffn": 13696,
    "heads": 40,
    "kv_heads": 40,
    "vocab": 51200,
}
SPRAYED = Case(ports=8, size_mb=1000)
AS_IN_HTSIM = {
    "queue": 419_150,
    "ecn": {"kmin": 87_150, "kmax": 336_150},
    "congestion_control": {"kind": "nscc", "target_delay": "6.25284us"},
}
"""Both derive these from the round trip, but htsim's leaves out the slow links, and so is 6% shorter."""


def design(gpus: int, workload: dict, *failures: dict, ports: int = 16, **backend: object) -> dict:
    """With a leaf for each server or two, so that all traffic between servers can collide."""
    backend |= {"switch": {"base": "generic", "ports": ports}, "topology": {"rails": 1}}
    return {
        "cluster": {"gpus": gpus, "server": "dgx-h100"},
        "networks": {"backend": backend},
        "workloads": {"w": workload},
        "failures": failures,
        "simulation": {"what_if": False},
    }


def collective(op: str, size: str, algorithm: str = "auto") -> dict:
    return {"kind": "collective", "op": op, "sizes": [size], "algorithm": algorithm}


SHARDED = {"kind": "training", "model": "llama-3-8b", "sharding": "full", "seq_len": 2048, "global_batch": 32}
PERMUTATION = {"kind": "flows", "pattern": "permutation", "size": "500MB"}
GPT_STEP = {"kind": "training", "model": GPT_13B, "parallel": {"tp": 8, "pp": 2}, "seq_len": 2048, "global_batch": 128}
LARGE = {
    "Sharded training, early ECN marks": design(32, SHARDED, transport=WEB_ECN),
    "Ring, early ECN marks": design(128, collective("all_reduce", "8GiB", "ring"), transport=WEB_ECN),
    "Ring, random loss": design(
        128, collective("all_reduce", "4GiB", "ring"), {"kind": "loss", "rate": 1e-4}, transport="infiniband"
    ),
    "Spraying over slow links": design(256, PERMUTATION, SLOW_LINKS, ports=32, transport="uet"),
    "All-to-all, static routes, links down": design(
        128,
        collective("all_to_all", "1GiB"),
        {"kind": "random_links", "fraction": 0.05},
        transport="infiniband",
        load_balancing="destination",
    ),
}
GPT = {"GPT-13B on 128 GPUs, DCQCN and ECMP": design(128, GPT_STEP, transport="roce", load_balancing="ecmp")}


def hashed(gpus: int, **sections: object) -> dict:
    """H100 servers on RoCE under ECMP, where no two links are loaded alike."""
    backend = {"switch": "tomahawk-5", "transport": "roce", "load_balancing": "ecmp"}
    return {"cluster": {"gpus": gpus, "server": "dgx-h100"}, "networks": {"backend": backend}, **sections}


def training(model: str, **keys: object) -> dict:
    return {"kind": "training", "model": model, **keys}


def experts(**keys: object) -> dict:
    return hashed(16384, workloads={"job": training("deepseek-v3", seq_len=4096, global_batch=32768, **keys)})


TENANT = training("llama-3-70b", gpus=256, placement="random", parallel={"tp": 8, "pp": 4})
DENSE = training("llama-3-405b", parallel={"tp": 8, "pp": 16, "virtual_stages": 4}, global_batch=16384)
HARD = {
    "131,072 GPUs with links down": hashed(
        131072, workloads={"job": DENSE}, failures=[{"kind": "random_links", "fraction": 0.005}]
    ),
    "Expert groups of 256 on 16,384 GPUs": experts(parallel={"pp": 16, "ep": 256}),
    "Experts placed at random on 16,384 GPUs": experts(parallel={"pp": 16, "ep": 64}, placement="random"),
    "24 concurrent jobs": hashed(
        6144, workloads={f"job{at}": TENANT for at in range(24)}, simulation={"concurrent": True}
    ),
}


def simulate(given: dict | Path, folder: Path, *options: str) -> Usage:
    if isinstance(given, dict):
        (folder / "design.yaml").write_text(json.dumps(given))
        given = folder / "design.yaml"
    return measure([RAILWRIGHT, "simulate", given, "--json", *options])


def headline_s(usage: Usage) -> float:
    result = next(iter(json.loads(usage.output)["workloads"].values()))
    return result["fct_s"]["mean"] if "fct_s" in result else result["time_s"]


def row(name: str, peer: str, ours_s: float, theirs_s: float, error: float | None, peak_mb: float) -> str:
    ratio = f"{theirs_s / ours_s:,.0f}× as fast" if theirs_s > ours_s else f"{ours_s / theirs_s:.1f}× as long"
    off = "" if error is None else f"{error:+.1%}"
    return f"| {name} | {peer} | {ours_s:.1f} / {theirs_s:,.1f} | {ratio} | {off} | {peak_mb:,.0f} |"


def beside_packets(designs: dict[str, dict], folder: Path) -> Iterator[str]:
    start_s = simulate(design(8, collective("all_reduce", "1MiB")), folder).cpu_s
    for name, given in designs.items():
        ours, whole = simulate(given, folder), simulate(given, folder, "--engine=packet")
        error = headline_s(ours) / headline_s(whole) - 1
        yield row(name, "packets, less starting", ours.cpu_s - start_s, whole.cpu_s - start_s, error, ours.peak_mb)


def beside_flows(name: str, given: Path, folder: Path, *options: str) -> str:
    ours, flows = simulate(given, folder, *options), simulate(given, folder, *options, "--engine=flow")
    return row(name, "flows", ours.cpu_s, flows.cpu_s, None, ours.peak_mb)


def beside_htsim(htsim: Path, folder: Path) -> str:
    """In two tiers, with the 16 links of one spine at quarter speed. Only there does htsim slow both directions.

    It scales a slow link's queue and ECN thresholds too. So do links that are built slow here, unlike degraded ones.
    """
    case, leaves, spines = SPRAYED, 16, 8
    size_bytes = case.size_mb * 10**6
    lines = [f"{src}->{dst} id {at + 1} start 0 size {size_bytes}\n" for at, (src, dst) in enumerate(case.pairs)]
    (folder / "flows.cm").write_text(f"Nodes {case.hosts}\nConnections {case.hosts}\n" + "".join(lines))
    options = f"-tm flows.cm -o htsim.log -nodes {case.hosts} -tiers 2 -linkspeed 400000 -sender_cc_only -paths 64"
    options += " -load_balancing_algo reps -failed 1 -end 200000 -seed 1"
    theirs = measure([htsim.resolve(), *options.split()], folder)
    finish_us = [float(us) for us in re.findall(r"finished at ([\d.]+)", theirs.output)]
    if len(finish_us) != case.hosts:
        raise SystemExit(f"htsim finished {len(finish_us)} of {case.hosts} flows")

    links = [f"h{host},leaf{host * leaves // case.hosts},400\n" for host in range(case.hosts)]
    links += [f"leaf{leaf},spine{at},{400 if at else 100}\n" for leaf in range(leaves) for at in range(spines)]
    (folder / "links.csv").write_text("a,b,gbps\n" + "".join(links))
    given = case.design(folder) | {"simulation": {"what_if": False}}
    del given["cluster"]
    given["networks"]["backend"]["topology"] = {"kind": "custom", "links": "links.csv"}
    given["networks"]["backend"]["switch"]["ports"] = leaves
    given["networks"]["backend"]["transport"] |= AS_IN_HTSIM
    ours = simulate(given, folder)
    error = headline_s(ours) * 1e6 / mean(finish_us) - 1
    return row("128 hosts × 1 GB, 6% of links slow", "htsim", ours.cpu_s, theirs.cpu_s, error, ours.peak_mb)


def rows(parts: list[str], htsim: Path | None, folder: Path) -> Iterator[str]:
    if "large" in parts:
        yield from beside_packets(LARGE, folder)
    if "gpt" in parts:
        yield from beside_packets(GPT, folder)
    if htsim:
        yield beside_htsim(htsim, folder)
    if "demo" in parts:
        yield beside_flows("The demo, with its what-ifs", DEMO, folder)
    if "hard" in parts:
        demo_s = simulate(DEMO, folder, "--engine=flow").cpu_s
        for name, given in HARD.items():
            ours = simulate(given, folder)
            yield row(f"{name}, with what-ifs", "the demo on flows", ours.cpu_s, demo_s, None, ours.peak_mb)
    if "million" in parts:
        keys = "cluster.gpus=1048576", "workloads.pretrain.global_batch=131072", "simulation.what_if=false"
        options = "--workload=pretrain", *(f"--set={key}" for key in keys)
        yield beside_flows("Its step on 1,048,576 GPUs", DEMO, folder, *options)


def main() -> None:
    parts = ["large", "gpt", "demo", "hard", "million"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("htsim", type=Path, nargs="?", help="without it, that row is left out")
    parser.add_argument("--only", nargs="*", choices=parts, default=parts, help="the rows to run besides htsim's")
    options = parser.parse_args()
    compile_package()
    print("| Work | Beside | CPU (s), default / other | Ratio | Error | Memory (MB) |")
    print("|---|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for line in rows(options.only, options.htsim, Path(folder)):
            print(line, flush=True)


if __name__ == "__main__":
    main()
