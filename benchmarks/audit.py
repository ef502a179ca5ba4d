"""How long `railwright audit` takes on 1,000 configs of each system, on two cores beside one.

Given the `src` folder of another built checkout, it also gives the CPU time against that version, on its own exports.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from process import RAILWRIGHT, Usage, compile_package, measure

from railwright.devices.systems import SYSTEMS

CONFIGS, REPEATS = 1000, 2
DESIGN = {
    "cluster": {"gpus": 16384, "server": "dgx-h100"},
    "networks": {"backend": {"transport": "roce", "switch": {"base": "generic", "ports": 64}}},
}


def audit_command(program: list[object], nos: str, folder: Path, out: str) -> list[object]:
    measure([*program, "export", "design.json", "--target", nos, "--out", out], folder)
    return [*program, "audit", "--json", *sorted((folder / out).glob(f"*{SYSTEMS[nos].suffix}"))[:CONFIGS]]


def on_cores(count: int, command: list[object], folder: Path) -> Usage:
    cores = sorted(os.sched_getaffinity(0))[:count]
    usage = measure(["taskset", "--cpu-list", ",".join(map(str, cores)), *command], folder)
    assert len(json.loads(usage.output)["devices"]) == CONFIGS
    return usage


def main(other_source: str | None = None) -> None:
    compile_package()
    print(
        "| System | One core | Two cores | Speed-up | CPU time on two | Peak memory | CPU against the other version |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|")
    for nos in SYSTEMS:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "design.json").write_text(json.dumps(DESIGN))
            own = audit_command([RAILWRIGHT], nos, folder, "out")
            runs = [(1, own), (2, own)]
            if other_source and not SYSTEMS[nos].only_routes:
                runs.append((2, audit_command(["env", f"PYTHONPATH={other_source}", RAILWRIGHT], nos, folder, "other")))
            rounds = [[on_cores(*run, folder) for run in runs] for _ in range(REPEATS)]
        one, two, *other = (min(usages) for usages in zip(*rounds, strict=True))
        against = f"{one.cpu_s / other[0].cpu_s:.2f} on one, {two.cpu_s / other[0].cpu_s:.2f} on two" if other else ""
        times = f"{one.wall_s:.1f} s | {two.wall_s:.1f} s | {one.wall_s / two.wall_s:.2f} | {two.cpu_s:.1f} s"
        print(f"| {nos} | {times} | {two.peak_mb:,.0f} MB | {against} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
