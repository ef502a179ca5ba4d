import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from support import cluster
from typer.testing import CliRunner

import railwright
from railwright.cli import app
from railwright.engine.trace import LinkSeries
from railwright.report.drawing.ports import deepest_burst, ports_plot, whole_run
from railwright.report.series import payload_gbps, queue_bytes
from railwright.results.page.distribution import tail_plot
from railwright.results.traffic import activity

VICTIM = Path(__file__).parents[2] / "examples" / "gallery" / "pfc-victim.yaml"


@pytest.fixture(scope="module")
def victim():
    return railwright.simulate(VICTIM)


def events_of(result, folder):
    result.save_trace(folder / "trace.json")
    return json.loads((folder / "trace.json").read_bytes())["traceEvents"]


def test_the_port_that_causes_the_pauses_is_listed_first(victim):
    ports = victim.workloads["victim"].busiest_ports
    assert (ports[0].link, ports[0].paused_s) == ("leaf0 → server0:nic0", 0)
    assert all(port.link in repr(victim) for port in ports)


def test_charts_keep_the_peak_and_stay_within_line_rate(victim):
    ports = victim.workloads["victim"].busiest_ports
    for span in whole_run(ports), deepest_burst(ports):
        curves = ports_plot(ports, span)["data"]
        queue, payload, paused = (max(max(c["y"], default=0) for c in curves[panel::3]) for panel in range(3))
        assert queue * 1e6 == pytest.approx(max(port.peak_queue_bytes for port in ports), rel=0.05)
        assert 380 < payload < 420
        assert 50 < paused <= 100


@pytest.mark.parametrize("interval_s", [0, 1e-5, 1e-3, 1])
def test_merging_samples_loses_no_byte_and_no_burst(interval_s):
    rng = np.random.default_rng(1)
    edges_s, amounts = np.cumsum(rng.lognormal(-14, 3, 501)), rng.integers(10**6, size=500)
    series = LinkSeries(0, edges_s, amounts, amounts, np.zeros(500))
    rate, queue = payload_gbps(series, interval_s), queue_bytes(series, interval_s)
    assert rate.values @ np.diff(rate.edges_s) == pytest.approx(amounts.sum() * 8e-9)
    assert all(queue.values[np.searchsorted(queue.edges_s, edges_s[:-1], side="right") - 1] >= amounts)


def test_the_tail_ends_at_the_slowest_flow():
    (curve,) = tail_plot({"mice": np.append(np.ones(9999), 50)}, "time", "flows")["data"]
    assert (curve["x"][-1], curve["y"][-1], curve["y"][0]) == (50, 0.01, 100)


def test_a_trace_has_each_flow_and_the_ports_counters(victim, tmp_path):
    events, result = events_of(victim, tmp_path), victim.workloads["victim"]
    slices = {event["args"]["number"]: event for event in events if event["ph"] == "X"}
    assert (len(slices), slices[8]["name"], slices[8]["ts"]) == (9, "to rank 1", 400)
    port = result.busiest_ports[0]
    depths = [event["args"]["bytes"] for event in events if event["name"] == f"{port.link} queue"]
    assert max(depths) == port.peak_queue_bytes


def test_names_in_a_trace_are_not_escaped_since_perfetto_would_show_the_escapes(victim, tmp_path):
    victim.save_trace(tmp_path / "trace.json")
    link = victim.workloads["victim"].busiest_ports[0].link
    assert not link.isascii()
    assert f'"{link} queue"'.encode() in (tmp_path / "trace.json").read_bytes()


def test_the_tracks_of_training_are_its_stages(every_kind, tmp_path):
    events = events_of(every_kind, tmp_path)
    tracks = {event["args"]["name"] for event in events if (event["name"], event["pid"]) == ("thread_name", 1)}
    assert tracks == {f"stage {stage} {work}" for stage in range(4) for work in ("compute", "traffic")}


def test_slices_on_a_thread_never_overlap(every_kind, tmp_path):
    events = events_of(every_kind, tmp_path)
    slices = sorted((event["tid"], event["ts"], event["dur"]) for event in events if event["ph"] == "X")
    assert {tid for tid, _, _ in slices} == {event["tid"] for event in events if event["name"] == "thread_name"}
    assert all(one[0] != other[0] or one[1] + one[2] <= other[1] for one, other in pairwise(slices))
    assert {"forward", "backward", "dp"} <= {event["name"] for event in events}


def test_a_trace_over_the_limit_keeps_the_slowest_flows_and_says_so(monkeypatch, tmp_path):
    monkeypatch.setattr(activity, "MAX_OPERATIONS", 10)
    result = railwright.simulate(cluster(8) | {"workloads": {"w": {"kind": "flows", "pattern": "poisson"}}})
    events, flows = events_of(result, tmp_path), result.workloads["w"]
    assert events[0]["args"]["name"] == "w: 10 of 10,000 flows"
    slowest = np.argsort(flows.finish_s - flows.start_s)[-10:]
    assert {event["args"]["number"] for event in events if event["ph"] == "X"} == set(slowest)


def test_a_trace_replaces_only_an_earlier_trace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("design.json").write_text(design := json.dumps(cluster(2) | {"workloads": {"w": "flows"}}))
    Path("results.json").write_text("{}")

    def run(*options):
        return CliRunner().invoke(app, ["simulate", "design.json", "--trace", *options])

    assert "is an input" in run("design.json").stderr
    assert "is not an earlier trace" in run("results.json").stderr
    assert "there is no folder" in run("missing/trace.json").stderr
    assert "same file as --report" in run("both", "--report", "both").stderr
    assert [run("trace.json").exit_code for _ in range(2)] == [0, 0]
    assert (Path("design.json").read_text(), Path("results.json").read_text()) == (design, "{}")
