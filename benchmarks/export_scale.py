"""How the time and memory of an export grow with the cluster. Times are of the whole process."""

import argparse
import tempfile
from pathlib import Path

from process import RAILWRIGHT, measure

TARGETS = ["sonic", "cumulus", "eos", "nxos", "junos", "frr", "nic", "slurm", "containerlab", "opensm", "ibsim"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpus", type=int, nargs="*", default=[4096, 16384])
    parser.add_argument("--target", action="append", choices=TARGETS, help="by default, all")
    options = parser.parse_args()

    print("| Target | GPUs | Written (MB) | CPU time (s) | Peak memory (MB) | Growth in time | In bytes written |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for target in options.target or TARGETS:
        before, transport = None, "infiniband" if target in ("opensm", "ibsim") else "roce"
        for gpus in options.gpus:
            with tempfile.TemporaryDirectory() as scratch:
                design, out = Path(scratch, "design.yaml"), Path(scratch, "out")
                design.write_text(f"cluster: {{gpus: {gpus}}}\nnetworks: {{backend: {{transport: {transport}}}}}\n")
                usage = measure([RAILWRIGHT, "export", design, "--target", target, "--out", out, "--json"])
                now = usage.cpu_s, sum(path.stat().st_size for path in out.iterdir()) / 1e6
            growth = [f"{a / b:.1f}×" for a, b in zip(now, before, strict=True)] if before else [""] * 2
            cells = [
                f"`{target}`",
                f"{gpus:,}",
                f"{now[1]:.1f}",
                f"{usage.cpu_s:.1f}",
                f"{usage.peak_mb:,.0f}",
                *growth,
            ]
            print(f"| {' | '.join(cells)} |", flush=True)
            before = now


if __name__ == "__main__":
    main()
