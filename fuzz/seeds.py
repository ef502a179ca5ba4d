"""Good inputs to start from: what our exporters write, the examples, and the files in `samples`."""

import gzip
import io
import json
import pickle
import tempfile
import zipfile
from functools import cache
from pathlib import Path

import openpyxl

import railwright

_HERE = Path(__file__).parent
_ROOT = _HERE.parent

CLUSTER = {
    "cluster": {"gpus": 16, "server": {"base": "dgx-h100", "nics": 2}},
    "networks": {"backend": {"switch": {"base": "generic", "ports": 4}, "transport": "roce"}},
}


def samples(pattern: str) -> list[bytes]:
    return [path.read_bytes() for path in sorted((_HERE / "samples").glob(pattern))]


@cache
def _exported(target: str, *assignments: str) -> list[tuple[str, bytes]]:
    with tempfile.TemporaryDirectory() as folder:
        paths = railwright.plan(railwright.load(CLUSTER, set=assignments)).export(target, folder)
        return [(path.name, path.read_bytes()) for path in sorted(paths) if not path.name.startswith(".")]


def dumps() -> list[bytes]:
    (text,) = samples("flight-recorder.json")
    return [text, *(pickle.dumps(json.loads(text), protocol) for protocol in (2, 4))]


def quantities() -> list[bytes]:
    return b"400G|1.6 Tb/s|NDR|2MiB|1e3|600ns|3.35TB/s|989 TFLOP/s|80km|10.2kW".split(b"|")


def designs() -> list[bytes]:
    names = ("site", "edge", "storage", "pods", "nccl-tests", "two-sites", "inference", "gallery/loss")
    return [(_ROOT / "examples" / f"{name}.yaml").read_bytes() for name in names]


def configs(system: str) -> list[bytes]:
    leaf = next(content for name, content in _exported(system, "tenants.a.servers=0") if name.startswith("leaf"))
    neglected = (_ROOT / "tests/devices/configs").glob(f"*.{system}")
    return [leaf, *map(Path.read_bytes, neglected), *samples(f"config.{system}")]


def host_settings() -> list[bytes]:
    exported = [content for _, content in _exported("nic") if b"NCCL_" in content or b"mlnx_qos" in content]
    return exported + samples("host.*")


def chakra_ranks() -> list[tuple[str, bytes]]:
    model = "{layers: 2, base: llama-3-8b}"
    job = f"{{kind: training, model: {model}, parallel: {{tp: 2, pp: 2}}, global_batch: 1, gpus: 4}}"
    files = [content for name, content in _exported("chakra", f"workloads.w={job}") if name.endswith(".et")]
    return [(f"chakra.{rank}.et", content) for rank, content in enumerate(files)]


def chakra() -> list[bytes]:
    content = chakra_ranks()[0][1]
    return [content, gzip.compress(content, mtime=0)]


@cache
def counters() -> list[bytes]:
    run = {"workloads": {"w": {"kind": "flows", "size": "200kB"}}}
    result = railwright.simulate(CLUSTER | run | {"simulation": {"engine": "packet", "poll_interval": "10us"}})
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"counters{suffix}") for suffix in (".csv", ".json", ".prom.json")]
        for path in paths:
            result.save_counters(path)
        return [path.read_bytes() for path in paths] + samples("counters.*")


def fabrics() -> list[bytes]:
    return [_exported("cables")[0][1], *samples("fabric.*")]


@cache
def workbook_parts() -> dict[str, bytes]:
    """The members of a workbook with one empty sheet."""
    openpyxl.Workbook().save(content := io.BytesIO())
    with zipfile.ZipFile(content) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
