"""Faults injected into made-up ports: the rule, the place, and no alarm without one."""

import json
from dataclasses import replace

import numpy as np
import pytest

import railwright
from railwright.report.terminal import page_text
from validation.writers import link_health as made
from validation.writers.link_health import DARK, FAULTS, PORT_NAMES, WRITERS, MadePort, sound_port

NAMES = {"servers": "gpu{n:02}", "first": 1, "rdma_devices": ["mlx5_0"]}
DESIGN = {
    "cluster": {"gpus": 8, "server": "bare"},
    "networks": {"backend": {"switch": {"base": "spectrum-4", "ports": 4}, "transport": "roce"}},
    "site": {"names": NAMES},
}


def diagnosed(tmp_path, files, design=None):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return railwright.diagnose(tmp_path, design=design)


def alarms(found):
    return [each for each in found.findings if each.severity != "info"]


def fleet(tool, seed, count=8):
    rng = np.random.default_rng(seed)
    return [sound_port(PORT_NAMES[tool](number), rng) for number in range(count)]


@pytest.mark.parametrize(("fault", "tool"), [(name, tool) for name, fault in FAULTS.items() for tool in fault.writers])
def test_a_fault_is_one_finding_at_its_port(fault, tool, tmp_path):
    ports = fleet(tool, len(fault), 5)
    ports[3] = FAULTS[fault].inject(ports[3])
    (finding,) = alarms(diagnosed(tmp_path, {"capture.txt": WRITERS[tool](ports, "dev7")}))
    (place,) = finding.places
    assert (finding.rule, place.host or place.switch, place.nic or place.port) == (
        FAULTS[fault].rule,
        "dev7",
        ports[3].name,
    )
    assert finding.evidence
    assert ports[3].name in finding.confirm


@pytest.mark.parametrize("tool", WRITERS)
def test_sound_shut_and_unplugged_ports_raise_no_alarm(tool, tmp_path):
    ports = fleet(tool, 5, 16)
    ports[0] = replace(ports[0], state="shut", rx_dbm=(DARK,) * 4, tx_dbm=(DARK,) * 4)
    ports[1] = replace(ports[1], state="down", rx_dbm=(DARK,) * 4)
    ports[2] = replace(ports[2], rx_dbm=(1, 1, DARK, DARK))  # Half of a breakout.
    found = diagnosed(tmp_path, {"capture.txt": WRITERS[tool](ports)})
    assert [each.rule for each in found.findings] == ["no-fault-seen", "ports-not-in-use"]
    assert found.findings[1].message.startswith("2 ports")


def test_a_link_within_its_limits_stands_out_among_its_peers(tmp_path):
    ports = [replace(port, raw_ber=2e-9) for port in fleet("mlxlink", 1)]
    ports[2] = replace(ports[2], rx_dbm=(-5.5, 1, 1, 1))
    ports[5] = replace(ports[5], raw_ber=3e-6)
    found = alarms(diagnosed(tmp_path, {"capture.txt": made.mlxlink(ports)}))
    assert {(each.rule, each.places[0].nic) for each in found} == {("low-light", "mlx5_2"), ("high-ber", "mlx5_5")}
    assert not alarms(diagnosed(tmp_path, {"capture.txt": made.mlxlink(ports[5:6])}))


def test_fading_light_says_when_it_reaches_the_alarm(tmp_path):
    def files(last_serial):
        ports = [
            MadePort("mlx5_0", rx_dbm=(1.1 - week,) * 4, serial="A" if week < 3 else last_serial) for week in range(4)
        ]
        return {f"gpu01-2026-01-{1 + 7 * week:02}.txt": made.mlxlink([port]) for week, port in enumerate(ports)}

    found = diagnosed(tmp_path, files("A"))
    (finding,) = alarms(found)
    # 1 dB a week, and 8 dB from -1.9 to -9.9.
    assert finding.rule == "fading-light"
    assert "in 56 days" in finding.message
    assert "gpu01 mlx5_0" in page_text(found.to_page())
    found.save_report(tmp_path / ".report.html")
    assert "Light received" in (tmp_path / ".report.html").read_text()
    assert not alarms(diagnosed(tmp_path, files("another module")))


@pytest.mark.parametrize(
    ("counter", "before", "after", "rule", "severity"),
    [
        ("LinkDownedCounter", 200, 204, "link-flaps", "error"),
        ("LinkDownedCounter", 200, 201, "link-flaps", "info"),
        ("LinkDownedCounter", 200, 200, None, None),
        ("SymbolErrorCounter", 50_000, 50_020, None, None),
        ("SymbolErrorCounter", 50_000, 50_500, "link-errors", "warning"),
        ("SymbolErrorCounter", 50_000, 9000, "link-errors", "error"),
        ("PortXmitDiscards", 0, 400, "drops", "warning"),
    ],
)
def test_only_what_grew_between_snapshots_counts(counter, before, after, rule, severity, tmp_path):
    files = {
        f"2026-01-01T0{hour}00.txt": made.perfquery(7, 1, **{counter: n}) for hour, n in enumerate((before, after))
    }
    found = [(each.rule, each.severity) for each in diagnosed(tmp_path, files).findings if each.layer != "note"]
    assert found == ([(rule, severity)] if rule else [])


def test_undated_snapshots_are_ordered_by_their_counters(tmp_path):
    files = {
        "after.txt": made.perfquery(7, 1, LinkDownedCounter=104),
        "before.txt": made.perfquery(7, 1, LinkDownedCounter=100),
    }
    assert "went down 4 times between the snapshots" in alarms(diagnosed(tmp_path, files))[0].message


def test_odd_firmware_is_named_among_its_own_model(tmp_path):
    nodes = {
        f"gpu{n:02} mlx5_0": [MadePort("1", firmware="28.39.1002" if n == 4 else "28.43.1014")] for n in range(1, 9)
    }
    nodes["MF0;leaf0:MQM9700/U1"] = [MadePort("1", firmware="31.2012.4036")]
    (finding,) = alarms(diagnosed(tmp_path, {"ibdiagnet2.db_csv": made.db_csv(nodes)}))
    assert finding.rule == "odd-firmware"
    assert "7 run firmware 28.43.1014, but gpu04 mlx5_0 has 28.39.1002" in finding.message


@pytest.mark.parametrize(("sent_dbm", "action"), [(2.0, "Clean"), (-6.0, "Replace the module at the far end")])
def test_both_ends_tell_the_fibre_from_the_laser(sent_dbm, action, tmp_path):
    files = {
        "host.txt": made.mlxlink([MadePort("mlx5_0", rx_dbm=(-8.5,) * 4)], "gpu01"),
        "switch.txt": made.cumulus([MadePort("swp1", tx_dbm=(sent_dbm,) * 4)], "leaf0"),
    }
    (finding,) = alarms(diagnosed(tmp_path, files, DESIGN))
    assert finding.fix.startswith(action)
    assert finding.places[0].cable == "gpu01 nic0 - leaf0 port 1"


@pytest.mark.parametrize(
    ("port", "rule"),
    [
        (MadePort("mlx5_0", state="down"), "link-down"),
        (MadePort("mlx5_0", speed_gbps=200), "slow-link"),
        (MadePort("mlx5_0", state="shut"), None),
        (MadePort("mlx5_7", state="down"), None),
    ],
)
def test_the_design_says_which_ports_should_be_up_and_how_fast(port, rule, tmp_path):
    files = {"capture.txt": made.mlxlink([port], "gpu02")}
    assert not alarms(diagnosed(tmp_path, files))
    assert [each.rule for each in alarms(diagnosed(tmp_path, files, DESIGN))] == ([rule] if rule else [])


def test_links_are_ranked_by_what_their_loss_would_cost(tmp_path):
    design = DESIGN | {
        "networks": {
            "backend": {"switch": {"base": "quantum-2", "ports": 4}, "transport": "ideal", "load_balancing": "spray"}
        },
        "workloads": {"ring": {"kind": "collective", "op": "all_to_all", "sizes": ["1GiB"]}},
    }
    dirty = FAULTS["dirty-fibre"].inject
    files = {
        "a.txt": made.cumulus([dirty(MadePort("swp2s1"))], "leaf1"),
        "b.txt": made.mlxlink([dirty(MadePort("mlx5_0"))]),
    }
    nic, uplink = diagnosed(tmp_path, files, design).ports
    assert nic.cost.stops
    assert "spine" in uplink.cable
    # Two servers send 6 of their 7 messages over one uplink in place of two.
    assert uplink.cost.slowdown == pytest.approx(2 * 6 / 7, rel=0.05)


def test_light_as_prometheus_series(tmp_path):
    fading = np.linspace(1, -3, 200)
    series = [
        ("transceiver_rx_power_dbm", {"source": "leaf0", "interface": f"swp{n}", "channel": str(lane)}, values)
        for n in range(1, 5)
        for lane in (1, 2)
        for values in [fading if (n, lane) == (3, 2) else np.ones(200)]
    ]
    found = diagnosed(tmp_path, {"light.json": made.prometheus(series, 3600)})
    (finding,) = alarms(found)
    assert found.kind == "link_health"
    assert finding.places[0].port == "swp3"
    assert "on lane 2" in finding.message


def test_light_and_state_from_gnmi(tmp_path):
    def update(path, value):
        updates = [{"Path": path, "values": {"leaf": value}}]
        return json.dumps({"source": "leaf0", "timestamp": made.START_S * 10**9, "updates": updates}) + "\n"

    text = ""
    for port, state in (("Ethernet1/1", "UP"), ("Ethernet2/1", "DOWN")):
        module = f"components/component[name={port}]/transceiver"
        text += update(f"{module}/physical-channels/channel[index=1]/state/input-power/instant", -8)
        text += update(f"{module}/thresholds/threshold[severity=WARNING]/state/input-power-lower", -7)
        text += update(f"interfaces/interface[name={port}]/state/admin-status", state)
    (finding,) = alarms(diagnosed(tmp_path, {"gnmi.json": text}))
    assert finding.message == "leaf0 Ethernet1/1 receives -8.0 dBm, under its warning level of -7.0."


@pytest.mark.parametrize("tool", ["mlxlink", "ethtool"])
def test_a_new_fault_is_not_diluted_by_old_counters(tool, tmp_path):
    before = MadePort(PORT_NAMES[tool](0), raw_ber=0, minutes=99_990)
    after = replace(before, raw_ber=5e-9, minutes=100_000)
    (finding,) = alarms(diagnosed(tmp_path, {"b.txt": WRITERS[tool]([before]), "a.txt": WRITERS[tool]([after])}))
    assert "raw bit error rate of 5.0e-05" in finding.message


def test_a_laser_that_is_off_is_a_fault_only_beside_others_that_are_on(tmp_path):
    def rules(tx_dbm):
        port = MadePort("mlx5_0", state="down", tx_dbm=tx_dbm)
        return [each.rule for each in alarms(diagnosed(tmp_path, {"capture.txt": made.mlxlink([port])}))]

    assert (rules((DARK,) * 4), rules((2, DARK, 2, 2))) == ([], ["weak-laser"])


def test_one_moment_of_light_from_prometheus_or_a_table(tmp_path):
    sample = {
        "metric": {"__name__": "rx_power_milliwatts", "source": "leaf0", "interface": "swp1"},
        "value": [1, "0.01"],
    }
    files = {
        "now.json": json.dumps({"status": "success", "data": {"resultType": "vector", "result": [sample]}}),
        "now.csv": "time;device;port;lane;rx power (dBm)\n2026-03-14 09:00;leaf1;swp2;1;-17,5\n",
    }
    assert {port.port: port.rx_dbm for port in diagnosed(tmp_path, files).ports} == {"swp1": -20, "swp2": -17.5}
