import pytest
from support import custom, flow_table, leaf_spine, outcome
from support.packets import UNCONTROLLED, incast, star

from railwright.report.pages.simulation import simulation_page
from railwright.report.terminal import page_text


@pytest.fixture
def run(tmp_path):
    def packets(links, rows, failures=(), buffer="2MB", **backend):
        design = custom(tmp_path, links, switch={"buffer": buffer}, **backend) | {"failures": list(failures)}
        return outcome(design, flow_table(tmp_path, rows), engine="packet", what_if=False)

    return packets


def messages(result):
    return {finding.rule: finding.message for finding in result.findings}


@pytest.mark.parametrize("transport", [UNCONTROLLED, "infiniband"])
def test_only_a_flow_that_the_pauses_slowed_is_a_victim(run, transport):
    links = [(a, b, 10 if a == "h0" else gbps) for a, b, gbps in leaf_spine(2, 1, 2)]

    def found(start_s):
        return messages(run(links, [(2, 0, 4 * 10**6, 0), (3, 1, 10**6, start_s)], transport=transport))

    during = found(2e-4)["head-of-line-blocking"]
    assert "began at leaf0 → h0 held up 1 flow" in during
    assert "rank 3 → 1" in during
    assert "head-of-line-blocking" not in found(0.1)


@pytest.mark.parametrize(("watchdog", "said"), [(False, "is off"), ("1s", "did not act"), ("1ms", "acted at 1.")])
def test_a_storm_is_blamed_on_its_nic_and_not_on_thresholds_or_headroom(run, watchdog, said):
    storm = {"kind": "pause_storm", "host": "h0", "until": "5ms"}
    rows = [(2, 0, 10**7, 0), (3, 1, 10**6, 5e-4)]
    found = messages(run(leaf_spine(2, 1, 2), rows, [storm], transport={"kind": "roce", "pfc": {"watchdog": watchdog}}))
    assert found["pause-storm"].startswith("The NIC of h0 paused leaf0 → h0")
    assert said in found["pause-storm"]
    assert set(found) <= {"pause-storm", "head-of-line-blocking", "timeouts", "failures", "oversubscribed"}
    assert "storm" in found["timeouts"]


def test_a_deadlock_is_named_with_its_cycle(run):
    links = [(f"h{at}", f"s{at}", 400) for at in range(5)] + [(f"s{at}", f"s{(at + 1) % 5}", 400) for at in range(5)]
    found = messages(
        run(links, [(at, (at + 2) % 5, 2 * 10**6, 0) for at in range(5)], [], "1MB", transport=UNCONTROLLED)
    )
    assert "s0 → s1 → s2 → s3 → s4 → s0" in found["pfc-deadlock"]
    assert "lossless-drops" not in found


def test_a_timeout_after_a_failure_is_blamed_on_the_failed_link(run):
    down = {"kind": "link_down", "link": ["h1", "leaf0"], "at": "5us", "until": "1ms"}
    result = run(star(2), [(0, 1, 10**6, 0)], [down], transport="roce")
    assert "most of them on leaf0 → h1" in messages(result)["timeouts"]
    assert sum(port.lost for port in result.workloads["w"].busiest_ports) == result.workloads["w"].counters["lost"]
    assert "Drops by failed links" in " ".join(page_text(simulation_page(result, False)).split())


def test_marks_are_too_early_only_under_low_thresholds(run):
    def found(ecn):
        return messages(run(star(3), incast(2, 10**7), buffer="32MB", transport={"kind": "roce", "ecn": ecn}))

    assert found({"kmin": "5kB", "kmax": "20kB", "pmax": 1})["ecn-too-early"].startswith("leaf0 → h0 marked")
    assert "ecn-too-early" not in found(True)


def test_flowlets_that_reorder_are_blamed_for_going_back(run):
    rows = [(host, 8 + host, 2 * 10**6, 0) for host in range(8)]
    result = run(leaf_spine(2, 3, 8), rows, transport="roce", load_balancing={"kind": "flowlet", "gap": "100ns"})
    assert any("flowlet reorders" in finding.message for finding in result.findings)


def test_a_port_that_held_only_acknowledgements_is_not_listed_as_the_cause_of_a_storm(run):
    storm = {"kind": "pause_storm", "host": "h0", "at": "20us", "until": "1ms"}
    result = run(star(5), incast(4, 10**6), [storm], transport="roce")
    assert result.workloads["w"].busiest_ports[0].link == "leaf0 → h0"
