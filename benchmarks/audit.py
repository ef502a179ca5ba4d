"""How long `railwright audit` takes on 1,000 configs of each system, beside a tenth of them in the same run."""

import json
import tempfile
from pathlib import Path

from process import RAILWRIGHT, measure

from railwright.devices.systems import SYSTEMS

CONFIGS = 1000
DESIGN = {
    "cluster": {"gpus": 16384, "server": "dgx-h100"},
    "networks": {"backend": {"transport": "roce", "switch": {"base": "generic", "ports": 64}}},
}


def main() -> None:
    print(f"| System | Lines | {CONFIGS:,} configs | Peak memory | Against a tenth of them |\n|---|---|---|---|---|")
    for nos in SYSTEMS:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "design.json").write_text(json.dumps(DESIGN))
            measure([RAILWRIGHT, "export", "design.json", "--target", nos, "--out", "out"], folder)
            paths = sorted(path for path in (folder / "out").iterdir() if not path.name.startswith("."))[:CONFIGS]
            lines = sum(path.read_bytes().count(b"\n") for path in paths)
            few, many = (measure([RAILWRIGHT, "audit", "--json", *each], folder) for each in (paths[::10], paths))
            assert len(json.loads(many.output)["devices"]) == CONFIGS
        ratio = many.cpu_s / few.cpu_s
        print(f"| {nos} | {lines:,} | {many.cpu_s:.1f} s | {many.peak_mb:,.0f} MB | {ratio:.1f} times |", flush=True)


if __name__ == "__main__":
    main()
