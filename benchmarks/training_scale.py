"""How the time and memory of planning the demo, and of simulating its training step, grow with the cluster.

Each replica keeps the demo's 16 micro-batches. Times are of the whole process, with the what-if reruns off.
"""

import argparse
import math
from pathlib import Path

from process import RAILWRIGHT, compile_package, measure

DEMO = Path(__file__).parent.parent / "examples" / "llama-3-405b.yaml"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpus", type=int, nargs="*", default=[2048, 16384, 131072, 1048576])
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="changes the demo's design")
    options = parser.parse_args()
    compile_package()

    print("| Command | GPUs | CPU time (s) | Peak memory (MB) | Growth in time | In memory | n log n allows |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for command in (["plan"], ["simulate", "--workload", "pretrain"]):
        before = None
        for gpus in options.gpus:
            settings = [f"cluster.gpus={gpus}", f"workloads.pretrain.global_batch={gpus // 8}", *options.set]
            flags = [f"--set={setting}" for setting in ["simulation.what_if=false", *settings]]
            usage = measure([RAILWRIGHT, *command, DEMO, "--json", *flags])
            now = usage.cpu_s, usage.peak_mb, gpus * math.log(gpus)
            growth = [f"{a / b:.1f}×" for a, b in zip(now, before, strict=True)] if before else [""] * 3
            cells = [f"`{command[0]}`", f"{gpus:,}", f"{usage.cpu_s:.1f}", f"{usage.peak_mb:,.0f}", *growth]
            print(f"| {' | '.join(cells)} |", flush=True)
            before = now


if __name__ == "__main__":
    main()
