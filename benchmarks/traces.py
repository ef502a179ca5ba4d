"""How the time and memory of simulating a trace grow with its length. Times are of the whole process."""

import argparse
import json
import tempfile
from pathlib import Path

from process import RAILWRIGHT, measure

from railwright.formats.traces.chakra import writer
from railwright.formats.traces.chakra.schema import CommType, NodeType

RANKS, NODES_PER_ROUND = 16, 10


def write_chakra(folder: Path, operations: int) -> Path:
    """Rounds of seven kernels, a send to the next rank, a receive and an all-reduce."""
    reduce = {"comm_type": CommType.ALL_REDUCE, "comm_size": 2**20}
    for rank in range(RANKS):
        send, receive = {"comm_dst": (rank + 1) % RANKS, "comm_size": 2**18}, {"comm_src": (rank - 1) % RANKS}
        ends = [(NodeType.SEND, send, 0), (NodeType.RECEIVE, receive, 0), (NodeType.COLLECTIVE, reduce, 0)]
        one_round = [(NodeType.COMPUTE, {}, 20e-6)] * (NODES_PER_ROUND - len(ends)) + ends
        with (folder / f"run.{rank}.et").open("wb") as file:
            file.write(writer.header())
            for number in range(operations // RANKS):
                kind, attributes, duration_s = one_round[number % NODES_PER_ROUND]
                file.write(writer.node(number, "node", kind, range(max(number - 2, 0), number), attributes, duration_s))
    return folder


def write_htsim(folder: Path, operations: int) -> Path:
    """Each rank sends one flow after another."""
    with (folder / "flows.cm").open("w") as file:
        file.write(f"Nodes {RANKS}\nConnections {operations}\nTriggers {operations}\n")
        for flow in range(1, operations + 1):
            start = "start 0" if flow <= RANKS else f"trigger {flow - RANKS}"
            file.write(f"{flow % RANKS}->{(flow + 1) % RANKS} id {flow} {start} size 100000 send_done_trigger {flow}\n")
        file.writelines(f"trigger id {flow} oneshot\n" for flow in range(1, operations + 1))
    return folder / "flows.cm"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("operations", type=int, nargs="*", default=[250_000, 1_000_000])
    options = parser.parse_args()

    print("| Format | Nodes or flows | CPU time (s) | Peak memory (MB) | Growth in time | In memory | In length |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, write in (("chakra", write_chakra), ("htsim", write_htsim)):
        before = None
        for operations in options.operations:
            with tempfile.TemporaryDirectory() as folder:
                workload = {"kind": "trace", "format": name, "path": str(write(Path(folder), operations))}
                design = {"cluster": {"gpus": RANKS}, "workloads": {"w": workload}, "simulation": {"what_if": False}}
                Path(folder, "design.json").write_text(json.dumps(design))
                usage = measure([RAILWRIGHT, "simulate", Path(folder, "design.json"), "--json"])
            now = usage.cpu_s, usage.peak_mb, operations
            growth = [f"{a / b:.1f}×" for a, b in zip(now, before, strict=True)] if before else [""] * 3
            cells = [name, f"{operations:,}", f"{usage.cpu_s:.1f}", f"{usage.peak_mb:,.0f}", *growth]
            print(f"| {' | '.join(cells)} |", flush=True)
            before = now


if __name__ == "__main__":
    main()
