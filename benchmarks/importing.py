"""How long `import` takes on a fabric of 100,000 links, beside reading the same table with Python's csv module."""

import csv
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import railwright
from railwright.operations.importing.run import ImportRequest, import_files

GPUS = 34_816


def cpu_s(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def rows_of(sheet: Path) -> list[dict[str, str]]:
    with sheet.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def ports_report(rows: list[dict[str, str]]) -> str:
    """As `ibnetdiscover -p` would show these cables, with other names than the plan's."""
    guids: dict[str, int] = {}
    ports: dict[str, int] = {}

    def end(name: str) -> str:
        ports[name] = ports.get(name, 0) + 1
        return f"{'CA' if ':' in name else 'SW'} 1 {ports[name]} {guids.setdefault(name, 4 * len(guids) + 4):#018x}"

    lines = []
    for row in rows:
        one, other = end(row["a"]), end(row["b"])
        a, b = ("hall-" + row[key].replace(":nic", " mlx5_") for key in "ab")
        lines += [f"{one} 4x NDR - {other} ( '{a}' - '{b}' )\n", f"{other} 4x NDR - {one} ( '{b}' - '{a}' )\n"]
    return "".join(lines)


def main(gpus: int) -> None:
    design = railwright.load({"cluster": {"gpus": gpus}})
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (sheet,) = railwright.plan(design).export("cables", folder)
        rows, report = rows_of(sheet), folder / "ports.txt"
        report.write_text(ports_report(rows))
        base_s = cpu_s(lambda: rows_of(sheet))
        print(f"{len(rows):,} links. csv.DictReader: {base_s:.2f} CPU s")
        for label, request in {
            "cabling sheet": ImportRequest([sheet], folder / "twin"),
            "ibnetdiscover -p": ImportRequest([report], folder / "twin"),
            "cabling sheet, matched by name": ImportRequest([sheet], design=design),
            "ibnetdiscover -p, matched by structure": ImportRequest([report], design=design),
        }.items():
            spent_s = cpu_s(lambda request=request: import_files(request))
            print(f"{label}: {spent_s:.1f} CPU s, {spent_s / base_s:.0f} times that")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else GPUS)
