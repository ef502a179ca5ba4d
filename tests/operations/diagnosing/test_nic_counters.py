"""What node_exporter counts of RDMA NICs, with a design and without one."""

import numpy as np
import pytest

import railwright
from railwright.formats.counters.metrics import meaning_of
from railwright.report.terminal import page_text
from validation.writers.link_health import node_counter, node_traffic, prometheus

DESIGN = {
    "cluster": {"gpus": 32, "server": "dgx-h100"},
    "networks": {
        "backend": {"switch": {"base": "quantum-2", "ports": 16}, "transport": "infiniband", "load_balancing": "ecmp"}
    },
    "site": {"names": {"servers": "gpu{n:02}", "first": 1}},
}
HOSTS = [f"gpu{n:02}" for n in range(1, 5)]
DEVICES = [f"mlx5_{n}" for n in (0, 3, 4, 5, 6, 9, 10, 11)]
STEADY = np.full(12, 200e9)
LLDP = 100.0
EITHER = pytest.mark.parametrize("design", [DESIGN, None], ids=["design", "alone"])


def until(intervals, after=0.0):
    return np.maximum(STEADY * np.clip(intervals - np.arange(12), 0, 1), after)


def diagnosed(tmp_path, design, rates=lambda host, device: STEADY, more=()):
    series = [each for host in HOSTS for device in DEVICES for each in node_traffic(host, device, rates(host, device))]
    (tmp_path / "counters.json").write_text(prometheus([*series, *more]))
    return railwright.diagnose(tmp_path / "counters.json", design=design)


def alarms(found):
    return [(each.rule, each.places[0].host, each.places[0].nic) for each in found.findings if each.severity != "info"]


def nic(design):
    """mlx5_4 is the third of a server's eight."""
    return "gpu03", "nic2" if design else "mlx5_4"


def only(rates, others=STEADY):
    return lambda host, device: rates if (host, device) == ("gpu03", "mlx5_4") else others


@EITHER
@pytest.mark.parametrize(
    ("rates", "says"),
    [
        (only(until(4)), "31 other NICs went on"),
        (only(until(4.25, LLDP), until(6.25, LLDP)), "first to stop: 31 NICs followed about 120 s later"),
        (only(until(4.5), until(4.5, LLDP)), "31 other NICs stopped with it"),
    ],
)
def test_a_nic_that_falls_silent(design, rates, says, tmp_path):
    found = diagnosed(tmp_path, design, rates)
    assert alarms(found) == [("silent-nic", *nic(design))]
    assert says in found.findings[0].message
    assert found.findings[0].began == "2026-01-01T00:04:00Z"


@EITHER
@pytest.mark.parametrize(
    "rates",
    [
        lambda host, device: until(6.5, LLDP),
        lambda host, device: until(6.5) if host < "gpu03" else STEADY,
        only(STEADY * (np.arange(12) % 3 == 0)),
    ],
    ids=["the job ends", "one of two jobs ends", "bursts"],
)
def test_what_is_no_silent_nic(design, rates, tmp_path):
    assert not alarms(diagnosed(tmp_path, design, rates))


@EITHER
@pytest.mark.parametrize(
    ("metric", "increase", "rule"),
    [
        ("symbol_error_total", 5000, "link-errors"),
        ("link_downed_total", 1, "link-flaps"),
        ("local_ack_timeout_errors_total", 4, "rdma-retransmits"),
        ("packet_sequence_errors_total", 40, "rdma-retransmits"),
        ("rp_cnp_ignored_packets_received_total", 900, "cnps-ignored"),
        ("port_discards_transmitted_total", 900, "drops"),
        ("np_cnp_packets_sent_total", 10**6, None),
    ],
)
def test_rdma_counters(design, metric, increase, rule, tmp_path):
    found = diagnosed(
        tmp_path, design, more=[node_counter(f"node_infiniband_{metric}", "gpu03", "mlx5_4", [increase] * 12)]
    )
    assert alarms(found) == ([(rule, *nic(design))] if rule else [])
    assert not rule or metric in found.findings[0].evidence[0].text


def test_flaps_errors_and_corrected_bits_of_one_cable_are_one_finding(tmp_path):
    counts = {
        "node_infiniband_link_downed_total": 1,
        "node_infiniband_symbol_error_total": 500,
        "rx_corrected_bits_phy": 48e7,
    }
    found = diagnosed(
        tmp_path, DESIGN, more=[node_counter(name, "gpu03", "mlx5_4", [n] * 12) for name, n in counts.items()]
    )
    assert alarms(found) == [("link-flaps", "gpu03", "nic2")]
    # 4.8e8 of 400e9 * 60 bits.
    assert "2.0e-05" in {each.rule: each.message for each in found.findings[0].symptoms}["high-ber"]


def test_waits_for_a_nic_are_traced_to_it(tmp_path):
    def waits(switch, port):
        return "PortXmitWait", {"switch": switch, "port": port}, np.arange(13) * 0.3 * 60 * 400e9 / 32

    found = diagnosed(tmp_path, DESIGN, more=[waits("leaf0", "1"), waits("spine0", "1")])
    assert alarms(found) == [("credit-waits", "gpu01", "nic0")]
    assert "at least 30%" in found.findings[0].message


@EITHER
@pytest.mark.parametrize("with_rdma", [False, True])
def test_netdev_counters_alone_are_a_finding(design, with_rdma, tmp_path):
    series = [node_counter("node_network_transmit_bytes_total", host, "rail0", [9000] * 12) for host in HOSTS]
    series += [each for host in HOSTS * with_rdma for each in node_traffic(host, "mlx5_0", STEADY)]
    series.append(node_counter("node_infiniband_vl15_dropped_total", "gpu01", "mlx5_0", [1] * 12))
    (tmp_path / "counters.json").write_text(prometheus(series))
    found = railwright.diagnose(tmp_path, design=design)
    assert [each.rule for each in found.findings] == ([] if with_rdma else ["netdev-lacks-rdma"])
    assert "node_infiniband_vl15_dropped_total" in page_text(found.to_page())


def test_a_storm_shows_without_a_design(tmp_path):
    paused = node_counter("node_ethtool_transmitted_prio3_pause_duration", "gpu03", "eth4", [0] * 6 + [59e6] * 6)
    assert alarms(diagnosed(tmp_path, None, more=[paused])) == [("pause-storm", "gpu03", "eth4")]


@pytest.mark.parametrize(
    ("metric", "quantity", "inbound", "scale"),
    [
        ("PortXmitDataExtended", "bytes", False, 4),
        ("port_rcv_data", "bytes", True, 4),
        ("infiniband_switch_port_transmit_data_bytes_total", "bytes", False, 1),
        ("PortRcvErrors", "errors", True, 1),
        ("SAI_PORT_STAT_IF_IN_FEC_SYMBOL_ERRORS", "corrected_bits", True, 1),
        ("interfaces/interface/state/counters/carrier-transitions", "link_downs", False, 0.5),
        ("np_cnp_sent", "cnps_sent", True, 1),
    ],
)
def test_names_and_units(metric, quantity, inbound, scale):
    meaning = meaning_of(metric)
    assert (meaning.quantity, meaning.inbound, meaning.scale) == (quantity, inbound, scale)


def test_a_rail_that_stops_names_its_switch(tmp_path):
    found = diagnosed(tmp_path, DESIGN, lambda host, device: until(4) if device == "mlx5_4" else STEADY)
    (finding,) = found.findings
    assert (finding.rule, finding.severity) == ("silent-nic", "error")
    assert {place.nic for place in finding.places} == {"nic2"}
    assert f"NICs on {finding.places[0].switch} fell silent" in finding.message


def test_node_exporter_gives_firmware_and_state(tmp_path):
    def gauge(metric, host, value, **labels):
        return f"node_infiniband_{metric}", {"instance": f"{host}:9100", "device": "mlx5_0", **labels}, [value] * 13

    more = [gauge("info", host, 1, board_id="MT_1", firmware_version=f"28.{39 + (host < 'gpu04')}.1") for host in HOSTS]
    found = diagnosed(tmp_path, DESIGN, more=[*more, gauge("physical_state_id", "gpu02", 2, port="1")])
    assert alarms(found) == [("link-down", "gpu02", "nic0"), ("odd-firmware", "gpu04", "nic0")]


def test_a_nic_that_never_carries_its_server_s_traffic(tmp_path):
    assert alarms(diagnosed(tmp_path, DESIGN, only(0 * STEADY))) == [("silent-nic", *nic(DESIGN))]
    assert not alarms(diagnosed(tmp_path, None, only(0 * STEADY))), "without a design it may not be cabled"


@pytest.mark.parametrize(
    "is_idle", [lambda host, device: host == "gpu03", lambda host, device: device == "mlx5_4"], ids=["server", "rail"]
)
def test_nics_that_no_job_uses_raise_no_alarm(is_idle, tmp_path):
    assert alarms(diagnosed(tmp_path, DESIGN, lambda host, device: STEADY * (not is_idle(host, device)))) == []
