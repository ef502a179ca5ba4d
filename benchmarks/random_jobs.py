"""The default engine's error on random jobs that are too large for its budget, against a run of every packet.

Each job draws a transport, a load balancer, a topology, a workload and perhaps a failure, and is then sized to a little
over 10⁸ packet-hops. Running its packets takes about a minute.
"""

import argparse
import random
import time
from statistics import mean, median

import railwright

HOPS = 1.05e8
FOUR_QUEUE_PAIRS = {"kind": "ecmp", "queue_pairs": 4}
NETWORKS = [
    *(("roce", each) for each in ("ecmp", "ecmp", FOUR_QUEUE_PAIRS, "adaptive", "spray", "flowlet")),
    *(("infiniband", each) for each in ("adaptive", "adaptive", "destination")),
    *(("uet", each) for each in ("spray", "reps", "adaptive")),
    ("srd", "multipath"),
    ("tcp", "ecmp"),
]
SHAPES = {
    "two tiers": (16, {"rails": 1}),
    "rails": (32, {"rails": 8}),
    "2:1": (24, {"rails": 1, "oversubscription": "2:1"}),
    "three tiers": (8, {"rails": 1}),
    "dragonfly": (12, {"kind": "dragonfly_plus", "rails": 1}),
}
WORKLOADS = ["all_reduce", "all_gather", "all_to_all", "training", "training", "permutation", "incast", "poisson"]
FAILURES = ["none", "none", "none", "down", "slow", "loss", "outage", "misconfigured", "storm"]


def workload_of(kind: str, scale: float, variant: int) -> dict:
    """Its packet-hops are about in proportion to the scale."""
    size = round(16e6 * scale)
    if kind == "training":
        model = {"base": "llama-3-8b", "layers": 4, "hidden": 64 * round(16 * scale**0.5), "heads": 8, "vocab": 8000}
        model["ffn"] = 4 * model["hidden"]
        layout = [{"sharding": "full"}, {"parallel": {"tp": 2, "pp": 2}}, {"parallel": {"tp": 8}}][variant]
        return {"kind": kind, "model": model, "seq_len": 1024, **layout}
    if kind == "poisson":
        pattern = {"kind": kind, "load": (0.3, 0.45, 0.6)[variant], "flows": round(1000 * scale)}
        return {"kind": "flows", "pattern": pattern, "size": "4MB"}
    if kind == "incast":
        return {"kind": "flows", "pattern": {"kind": kind, "senders": 8 << variant}, "size": size}
    if kind == "permutation":
        return {"kind": "flows", "pattern": kind, "size": size}
    return {"kind": "collective", "op": kind, "sizes": [size]}


def failures_of(kind: str, time_s: float, variant: int) -> list[dict]:
    at = {"at": time_s / 4}
    return {
        "none": [],
        "down": [{"kind": "random_links", "fraction": 0.03}],
        "slow": [{"kind": "random_links", "fraction": 0.03, "factor": (0.5, 0.25, 0.5)[variant]}],
        "loss": [{"kind": "loss", "rate": (1e-5, 1e-4, 1e-3)[variant]}],
        "outage": [{"kind": "random_links", "fraction": 0.03, "convergence": "2ms", **at}],
        "misconfigured": [{"kind": "misconfigured", "switch": ["leaf1"], "pfc": False, "ecn": False}],
        "storm": [{"kind": "pause_storm", "host": "server1:nic0", "until": time_s / 2, **at}],
    }[kind]


def simulate(design: dict, **settings: object):
    return railwright.simulate(design | {"simulation": design["simulation"] | settings}).workloads["job"]


def draw(seed: int, number: int) -> tuple[str, dict]:
    """A job's description, and its design."""
    rng = random.Random(f"{seed}/{number}")
    (transport, balancer), shape = rng.choice(NETWORKS), rng.choice([*SHAPES])
    work, variant = rng.choice(WORKLOADS), rng.randrange(3)
    failure = rng.choice(FAILURES if transport == "roce" else FAILURES[:-2])
    has_nvlink = work == "training" or shape == "rails" or rng.random() < 0.5
    ports, topology = SHAPES[shape]
    backend = {"switch": {"base": "generic", "ports": ports}, "link": {"speed": "400G"}, "topology": topology}
    design = {
        "cluster": {"gpus": rng.choice([64, 128]), "server": "dgx-h100" if has_nvlink else "bare"},
        "networks": {"backend": backend | {"transport": transport, "load_balancing": balancer}},
        "simulation": {"seed": rng.randrange(1000), "what_if": False},
    }
    scale = 1.0
    for _ in range(4):
        design["workloads"] = {"job": workload_of(work, scale, variant)}
        flows = simulate(design, engine="flow")
        if 1 <= flows.packet_hops / 1e8 < 1.2:
            break
        scale *= HOPS / flows.packet_hops
    design["failures"] = failures_of(failure, flows.time_s, variant)
    name = balancer if isinstance(balancer, str) else "ecmp × 4"
    return f"{work}, {transport}, {name}, {shape}, {failure}", design


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=20)
    options = parser.parse_args()
    print("| Job | Error | Stated error | Faster by |\n|---|--:|--:|--:|")
    errors = []
    for number in range(options.jobs):
        name, design = draw(options.seed, number)
        began = time.process_time()
        ours, between = simulate(design), time.process_time()
        whole = simulate(design, engine="packet")
        faster = (time.process_time() - between) / (between - began)
        error = ours.measure[1] / whole.measure[1] - 1
        errors.append(abs(error))
        print(f"| {name} | {error:+.1%} | {ours.engine_accuracy.error:.0%} | {faster:.0f}× |", flush=True)
    print(f"Mean {mean(errors):.1%}, median {median(errors):.1%}; {sum(each > 0.1 for each in errors)} over 10%")


if __name__ == "__main__":
    main()
