"""Each harness gives one file to a reader, and on to what uses it. Only an InputError may come back."""

import json
import zipfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple
from unittest.mock import Mock

import railwright
from fuzz import seeds
from railwright import InputError, units
from railwright.design.draft import Draft
from railwright.design.editing import edited, without
from railwright.design.shapes import Shape
from railwright.devices.systems import SYSTEMS
from railwright.exporters.ztp.identities import read_identities
from railwright.files import read_text
from railwright.formats.flow_sizes import read_flow_sizes
from railwright.formats.hostlist import parse_hosts
from railwright.formats.huggingface import read_model
from railwright.formats.nccl.log import read_log
from railwright.formats.request_trace import read_requests
from railwright.formats.serving_benchmark import read_serving_runs
from railwright.formats.step_log import read_steps
from railwright.formats.traces.chakra.reader import read_chakra
from railwright.operations.diagnosing.base import DiagnosisRequest
from railwright.operations.diagnosing.kinds import diagnose
from railwright.operations.diagnosing.naming import NameResolver
from railwright.operations.importing.run import ImportRequest, import_files
from railwright.operations.watching.answers import read_samples
from railwright.operations.watching.watcher import Watcher
from railwright.report.pages.diagnosis import diagnosis_page
from railwright.report.pages.imported import imported_page
from railwright.run.workload import fabric_of

_MOST_GPUS_PLANNED = 1024


class Harness(NamedTuple):
    file_name: str
    read: Callable[[Path], object]
    seeds: Callable[[], Iterable[bytes]]

    def run(self, data: bytes, folder: Path) -> None:
        (folder / self.file_name).write_bytes(data)
        self.read(folder / self.file_name)


@cache
def _design(text: str) -> railwright.Design:
    return railwright.load(json.loads(text))


def _units(path: Path) -> None:
    text = read_text(path, 10**6)
    for name in ("bytes", "seconds", "speed", "bandwidth", "flops", "metres", "watts"):
        with suppress(ValueError):  # which pydantic turns into a message
            amount = getattr(units, f"parse_{name}")(text)
            getattr(units, f"format_{name}", str)(amount)


def _planned(path: Path) -> None:
    design = railwright.load(path)
    assert railwright.load(design.to_dict()) == design
    if design.cluster and (design.cluster.gpus or 0) <= _MOST_GPUS_PLANNED:
        _shown(railwright.plan(design))


def _edited(path: Path) -> None:
    """As the app's form does."""
    below = Draft(Shape.of(railwright.Design))
    text = edited(read_text(path, 10**6), path, ["cluster.gpus=64", "networks.backend.topology.planes=2"], below)
    without(text, path, "cluster.gpus", below)


def _assigned(path: Path) -> None:
    _design(json.dumps(seeds.CLUSTER)).changed(read_text(path, 10**6).splitlines())


def _shown(result: railwright.Plan | railwright.Result) -> None:
    json.dumps(result.to_dict(), allow_nan=False)
    result.to_page()


def _simulated(workload: dict[str, object], design: dict[str, object] = seeds.CLUSTER) -> None:
    _shown(railwright.simulate(design | {"workloads": {"w": workload}, "simulation": {"what_if": False}}))


def _replayed(form: str, path: Path) -> None:
    _simulated({"kind": "trace", "format": form, "path": path})


def _chakra(path: Path) -> None:
    """As rank 0, among the others of the seed's trace."""
    for name, content in seeds.chakra_ranks()[1:]:
        if not (other := path.with_name(name)).exists():
            other.write_bytes(content)
    _replayed("chakra", path.parent)


def _links(path: Path) -> None:
    _simulated({"kind": "flows"}, {"networks": {"backend": {"topology": {"kind": "custom", "links": path}}}})


def _audited(path: Path) -> None:
    _shown(railwright.audit(path, design=_design("{}")))


def _advisories(path: Path) -> None:
    (config := path.with_name("leaf.cfg")).write_bytes(seeds.configs("eos")[0])
    _shown(railwright.audit(config, design={"site": {"audit": {"advisories": path}}}))


def _imported(path: Path) -> None:
    imported_page(import_files(ImportRequest([path], path.parent / "twin", force=True)))


def _imported_sheet(path: Path) -> None:
    """Zipped here, since a changed archive would only fail its checksum."""
    with zipfile.ZipFile(book := path.with_suffix(".xlsx"), "w") as archive:
        for name, content in (seeds.workbook_parts() | {"xl/worksheets/sheet1.xml": path.read_bytes()}).items():
            archive.writestr(name, content)
    _imported(book)


def _diagnosed(path: Path) -> None:
    found = diagnose(DiagnosisRequest([path], _design(json.dumps(seeds.CLUSTER))))
    json.dumps(found.model_dump(mode="json"), allow_nan=False)
    diagnosis_page(found)


def _watched(path: Path) -> None:
    """As Prometheus's answer to every query for samples."""
    design = _design(json.dumps(seeds.CLUSTER))
    prometheus = Mock(time_s=lambda: 1800000150.0, metric_names=lambda: ["out_octets"], url="")
    prometheus.samples = lambda *_: read_samples(path.read_bytes())
    watcher = Watcher(prometheus, NameResolver(design, fabric_of(design)), 30, 600, lambda notice: None)
    watcher.poll()
    json.dumps(watcher.status.model_dump(mode="json"), allow_nan=False)


def _sampled(file_name: str, read: Callable[[Path], object], pattern: str = "") -> Harness:
    return Harness(file_name, read, partial(seeds.samples, pattern or file_name))


HARNESSES = {
    "units": Harness("quantity.txt", _units, seeds.quantities),
    "design": Harness("design.yaml", _planned, seeds.designs),
    "edit": Harness("design.yaml", _edited, seeds.designs),
    "set": _sampled("assignments.txt", _assigned),
    "model": _sampled("config.json", read_model, "model.*"),
    "flows": _sampled("flows.csv", lambda path: _simulated({"kind": "flows", "file": path})),
    "flow-sizes": _sampled("flow-sizes.txt", read_flow_sizes),
    "links": _sampled("links.csv", _links),
    "azure": _sampled("requests.csv", read_requests),
    "mooncake": _sampled("requests.jsonl", read_requests),
    "identities": _sampled("identities.csv", lambda path: read_identities(path, ["leaf0", "leaf1", "spine0"])),
    "advisories": _sampled("advisories.csv", _advisories),
    **{name: Harness("switch", _audited, partial(seeds.configs, name)) for name in SYSTEMS},
    "capture": _sampled("switch", _audited, "capture.*"),
    "host": Harness("host", _audited, seeds.host_settings),
    **{name: _sampled(f"trace.{name}", partial(_replayed, name)) for name in ("simai", "htsim", "hpcc")},
    "chakra": Harness("chakra.0.et", _chakra, seeds.chakra),
    "protobuf": Harness("chakra.0.et", read_chakra, seeds.chakra),
    "log": _sampled("log", _diagnosed, "nccl-tests.*"),
    "job-log": _sampled("job.log", _diagnosed),
    "perftest": _sampled("perftest.log", _diagnosed),
    "nodes": _sampled("nodes.txt", lambda path: parse_hosts(read_text(path, 10**6))),
    "log-reader": _sampled("nccl-tests.log", read_log),
    "steps": _sampled("steps", read_steps, "steps.*"),
    "serving": _sampled("serving.jsonl", read_serving_runs),
    "flight-recorder": Harness("trace_0", _diagnosed, seeds.dumps),
    "hang": _sampled("hang", _diagnosed, "hang.*"),
    "slow-steps": _sampled("steps", _diagnosed, "steps.*"),
    "profiler": _sampled("profile.json", _diagnosed),
    "counters": Harness("counters", _diagnosed, seeds.counters),
    "link-health": Harness("leaf0.txt", _diagnosed, partial(seeds.samples, "link-health.*")),
    "watch": _sampled("watch.json", _watched),
    "fabric": Harness("fabric", _imported, seeds.fabrics),
    "workbook": _sampled("sheet.xml", _imported_sheet),
}


def survives(harness: Harness, data: bytes, folder: Path) -> None:
    with suppress(InputError):
        harness.run(data, folder)
