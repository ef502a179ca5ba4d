"""Short commands beside a Python that only imports the libraries that they need."""

import sys
import tempfile
from pathlib import Path
from statistics import median

from process import RAILWRIGHT, compile_package, measure

RUNS = 9
DEMO = Path(__file__).parents[1] / "examples" / "llama-3-405b.yaml"
SMALL = "{cluster: {gpus: 64}, workloads: {sweep: {kind: collective, sizes: [1GiB]}}}"
LIBRARIES = "import numpy, pydantic.fields, pydantic.main, rich.console, ruamel.yaml, typer"
COMMANDS: dict[str, list[object]] = {
    "Importing NumPy, pydantic, Rich, ruamel.yaml and Typer": [sys.executable, "-c", LIBRARIES],
    "`railwright --help`": [RAILWRIGHT, "--help"],
    "Simulating a collective on 64 GPUs": [RAILWRIGHT, "simulate", "small.yaml"],
    "The demo, with its what-if reruns and its report": [RAILWRIGHT, "simulate", DEMO, "--report", "demo.html"],
}


def main() -> None:
    compile_package()
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "small.yaml").write_text(SMALL)
        rounds = [[measure(command, Path(folder)).wall_s for command in COMMANDS.values()] for _ in range(RUNS)]
    times_s = [median(each) for each in zip(*rounds, strict=True)]
    print("| Process | Wall time (s) | Against the libraries |\n|---|--:|--:|")
    for name, time_s in zip(COMMANDS, times_s, strict=True):
        print(f"| {name} | {time_s:.2f} | {time_s / times_s[0]:.1f}× |")


if __name__ == "__main__":
    main()
