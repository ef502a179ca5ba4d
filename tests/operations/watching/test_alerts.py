"""A watch on made-up counters, poll by poll on a clock that the test sets."""

import json
import zlib
from contextlib import ExitStack, closing

import numpy as np
import pytest
from support.prometheus import EXAMPLE, STORM_POLL, StandIn, http_server, slowed_storm

import railwright
from railwright.formats.counters.base import Samples, increase_of
from railwright.operations.diagnosing.naming import NameResolver
from railwright.operations.watching.client import Prometheus
from railwright.operations.watching.history import History
from railwright.operations.watching.watcher import Watcher
from railwright.run.workload import fabric_of

DESIGN = railwright.load(EXAMPLE / "cluster.yaml")
RESOLVER = NameResolver(DESIGN, fabric_of(DESIGN))
START_S = 1_800_000_000.0
INTERVAL_S = 30
WINDOW = 8
POLLS = np.arange(80)
SENT = 0.3 * 50e9 * INTERVAL_S


def times_of(device, polls=POLLS):
    """Prometheus spreads its scrapes over the interval."""
    return START_S + INTERVAL_S * polls - zlib.crc32(device.encode()) % INTERVAL_S


def healthy():
    """Two leaves' ports, at 30% of their speed. By device, port and counter: what it counts in each interval."""
    rates = {"out_octets": SENT, "in_octets": SENT, "in_errors": 0, "dropped_pkts": 0}
    return {
        (device, str(port), name): np.full(len(POLLS), float(rate))
        for device in ("leaf0", "leaf1")
        for port in range(1, 5)
        for name, rate in rates.items()
    }


def as_series(counts):
    return [
        ({"__name__": name, "source": device, "interface": port, "queue": "3" * (name == "dropped_pkts")},
         times_of(device), 1000 + np.cumsum(grown))
        for (device, port, name), grown in counts.items()
    ]  # fmt: skip


def with_errors(when, count=1e6):
    counts = healthy()
    counts["leaf1", "2", "in_errors"][when] = count
    return as_series(counts)


class Bench:
    def __init__(self, stack, series):
        self.prometheus = StandIn(series, START_S)
        client = stack.enter_context(closing(Prometheus(stack.enter_context(http_server(self.prometheus)), {})))
        self.notices = []
        self.watcher = Watcher(client, RESOLVER, INTERVAL_S, WINDOW * INTERVAL_S, self._take)

    def _take(self, notice):
        self.notices.append((self._poll, notice))

    def polls(self, first, end):
        for self._poll in range(first, end):
            self.prometheus.now_s = START_S + INTERVAL_S * self._poll
            self.watcher.poll()
        return self

    @property
    def changes(self):
        return [(poll, notice.type, notice.alert.rule) for poll, notice in self.notices if notice.alert]

    def said(self, kind):
        return [notice.message for _, notice in self.notices if notice.type == kind]


@pytest.fixture
def bench():
    with ExitStack() as stack:
        yield lambda series: Bench(stack, series)


def test_a_simulated_storm_opens_what_diagnose_finds_within_three_polls_and_nothing_else(bench, tmp_path):
    series = [
        (labels, times_of(labels["source"], np.arange(len(values))), values) for labels, values in slowed_storm(30)
    ]
    run = bench(series).polls(4, STORM_POLL + 4)
    result = [{"metric": labels, "values": np.c_[times, values].tolist()} for labels, times, values in series]
    (tmp_path / "saved.json").write_text(json.dumps({"resultType": "matrix", "result": result}))
    found = railwright.diagnose(tmp_path / "saved.json", design=DESIGN).to_dict()["events"][0]
    alert = run.watcher.status.alerts[0]
    assert (alert.rule, alert.device) == ("pause-storm", "server5:nic0")
    assert (alert.rule, alert.link, alert.port) == (found["rule"], found["link"], found["port"])
    assert [change[1:] for change in run.changes] == [("opened", "pause-storm")]


def test_an_alert_opens_escalates_and_closes_once_its_cause_has_left_the_window(bench):
    run = bench(with_errors(slice(10, 14))).polls(8, 30)
    assert [kind for _, kind, _ in run.changes] == ["opened", "escalated", "closed"]
    assert run.changes[0][0] <= 10 + 2
    assert 13 + WINDOW + 2 <= run.changes[-1][0] <= 13 + WINDOW + 4
    assert run.watcher.status.findings == []


def test_errors_that_hover_about_the_threshold_make_one_alert(bench):
    """Ten in a window are a warning. Bursts of six fall into it in ones and twos."""
    counts = healthy()
    counts["leaf1", "2", "in_errors"][[9, 12, 21, 24, 33, 36]] = 6
    run = bench(as_series(counts)).polls(8, 42)
    assert [kind for _, kind, _ in run.changes] == ["opened"]


def test_a_device_whose_worst_port_changes_has_one_alert(bench):
    counts = healthy()
    counts["leaf0", "1", "dropped_pkts"][9] = 100
    counts["leaf0", "2", "dropped_pkts"][11] = 5000
    assert [change[1:] for change in bench(as_series(counts)).polls(8, 14).changes] == [("opened", "lossless-drops")]


@pytest.mark.parametrize("lost", ["counter", "device", "all", "frozen"])
def test_no_alert_closes_for_lack_of_data(bench, lost):
    series = with_errors(slice(4, 12))
    for labels, _, values in series:
        own = labels["source"] == "leaf1"
        if lost == "frozen" and own:
            values[12:26] = values[11]
        elif {"counter": own and labels["__name__"] == "in_errors", "device": own, "all": True}.get(lost):
            values[12:26] = np.nan
    run = bench(series).polls(10, 26)
    status = run.watcher.status
    assert [(alert.rule, alert.stale) for alert in status.alerts] == [("link-errors", True)]
    assert status.stale == (lost == "all")
    if lost in ("device", "frozen"):
        assert (status.stale_devices, len(run.said("stale"))) == (["leaf1"], 1)
    run.polls(26, 26 + WINDOW + 5)
    assert [kind for _, kind, _ in run.changes] == ["opened", "closed"]
    assert run.changes[-1][0] >= 26 + WINDOW
    assert run.watcher.status.findings == []


def test_the_alert_of_a_link_that_died_stays_until_it_carries_traffic_again(bench):
    counts = healthy()
    counts["leaf1", "2", "in_errors"][6:10] = 1e6
    for name in ("in_octets", "out_octets"):
        counts["leaf1", "2", name][10:26] = 0
    run = bench(as_series(counts)).polls(10, 26)
    assert run.said("closed") == []
    assert run.polls(26, 31).watcher.status.alerts == []


@pytest.mark.parametrize("trickle", [0, 200])
def test_a_silent_nic_stays_an_alert_until_it_is_busy_again(bench, trickle):
    """The switch may go on sending it LLDP."""
    counts = healthy()
    counts["leaf1", "2", "in_octets"][10:30] = 0
    counts["leaf1", "2", "out_octets"][10:30] = trickle
    counts["leaf1", "2", "out_octets"][20] = 200
    run = bench(as_series(counts)).polls(10, 30)
    assert [change[1:] for change in run.changes] == [("opened", "silent-nic")]
    assert run.polls(30, 35).watcher.status.alerts == []


def test_a_nic_that_died_before_the_watch_began_is_an_alert_until_it_is_busy(bench):
    counts = healthy()
    counts["leaf1", "2", "in_octets"][:30] = 0
    counts["leaf1", "2", "out_octets"][:30] = 0
    run = bench(as_series(counts)).polls(20, 30)
    assert run.changes == [(20, "opened", "silent-nic")]
    assert [alert.device for alert in run.watcher.status.alerts] == ["server5:nic0"]
    assert run.polls(30, 35).watcher.status.alerts == []


def test_an_idle_server_that_gets_lldp_is_no_alert(bench):
    counts = healthy()
    counts["leaf1", "2", "in_octets"][:] = 0
    counts["leaf1", "2", "out_octets"][:] = 200
    assert bench(as_series(counts)).polls(20, 22).changes == []


def test_what_happened_while_prometheus_was_away_is_found_when_it_is_back(bench):
    run = bench(with_errors(slice(10, 13))).polls(8, 10)
    run.prometheus.is_down = True
    run.polls(10, 15)
    assert (run.watcher.status.failed_polls, run.changes) == (5, [])
    run.prometheus.is_down = False
    assert run.polls(15, 16).changes == [(15, "opened", "link-errors")]


def test_counters_that_are_cleared_or_misread_raise_no_alert(bench):
    series = as_series(healthy())
    for labels, _, values in series:
        if labels["source"] == "leaf0":
            values[10:] -= values[10]
        else:
            values[10] = 0
            values[15] = np.inf
    assert bench(series).polls(8, 28).changes == []


def test_a_switch_that_begins_to_report_is_not_blamed_for_pauses_from_before(bench):
    named = RESOLVER.networks["backend"]
    link = int(np.flatnonzero(named.graph.between_switches)[0])
    near, far = ((named.graph.name(named.graph.link_src[each]), named.panels.names[each]) for each in (link, link ^ 1))
    counts = healthy() | {(*far, "out_pause_frames"): 50.0 * (POLLS == 7), (*near, "in_pause_frames"): 0.0 * POLLS}
    series = as_series(counts)
    series[-1][2][:9] = np.nan
    assert bench(series).polls(10, 15).changes == []


def test_a_clock_that_is_set_back_leaves_it_working(bench):
    run = bench(with_errors(slice(6, 12))).polls(60, 62).polls(10, 12)
    assert [change[1:] for change in run.changes] == [("opened", "link-errors")]


def test_only_what_is_new_is_fetched(bench):
    run = bench(series := as_series(healthy())).polls(20, 21)
    run.prometheus.samples_sent = 0
    assert run.polls(21, 26).prometheus.samples_sent <= 2 * 5 * len(series)


def test_samples_that_are_stored_late_are_not_missed(bench):
    run = bench(with_errors(slice(12, 20)))
    run.prometheus.delay_s = 50
    assert run.polls(8, 18).changes[0][1:] == ("opened", "link-errors")
    assert run.said("stale") == []


def test_replicas_do_not_add_up(bench):
    counts = healthy()
    counts["leaf1", "2", "in_errors"][6] = 500
    series = [(labels | {"replica": name}, *rest) for labels, *rest in as_series(counts) for name in "ab"]
    assert ": 500 at port 2 of leaf1" in bench(series).polls(10, 11).said("opened")[0]


def test_series_that_come_and_go_are_forgotten(bench):
    series = as_series(healthy())
    for poll in range(40):
        values = np.where(poll == POLLS, 1.0, np.nan)
        series.append(
            ({"__name__": "out_octets", "source": "server0", "interface": f"veth{poll}"}, times_of(""), values)
        )
    run = bench(series).polls(8, 40)
    assert len(run.watcher._window.index) <= len(healthy()) + WINDOW + 6
    assert run.watcher.status.series == len(healthy())


def test_names_that_are_not_in_the_design_are_not_taken_for_health(bench):
    run = bench([(labels | {"source": "tor-1"}, *rest) for labels, *rest in as_series(healthy())]).polls(8, 10)
    assert [finding.rule for finding in run.watcher.status.findings] == ["stale-data"]
    assert "tor-1" in run.said("stale")[0]


@pytest.mark.parametrize("seed", range(5))
def test_the_history_gives_the_increases_that_a_file_of_the_same_samples_would(seed):
    random = np.random.default_rng(seed)
    times_s = START_S + np.cumsum(random.integers(25, 40, (20, 12)), axis=1)
    values = np.cumsum(random.integers(0, 3, (20, 12)) * 1e9, axis=1)
    values[::3, 6:] -= values[::3, 6:7]
    history = History(INTERVAL_S, WINDOW * INTERVAL_S)
    history.extend_to(20)
    for poll in range(12):
        history.append(np.arange(20), times_s[:, poll], values[:, poll])
    edges_s = np.linspace(times_s[:, 0].max(), times_s[:, -1].min(), 9)
    for row, grown in enumerate(history.increases(np.arange(20), edges_s)):
        increase = increase_of(Samples([int(each) * 10**9 for each in times_s[row]], list(values[row])))
        assert grown == pytest.approx(np.diff(np.interp(edges_s, increase.times_ns / 1e9, increase.total)), abs=100)
