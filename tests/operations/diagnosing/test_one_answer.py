"""What `diagnose` does with any mix of files: sorting them, finding places, and merging what they show."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.nccl_logs import cluster, rules

import railwright
from railwright.design import load
from railwright.errors import InputError
from railwright.formats.hostlist import NodeList, hostlist, parse_hosts
from railwright.operations.diagnosing.base import DiagnosisRequest
from railwright.operations.diagnosing.findings import DiagnosisFinding, Place
from railwright.operations.diagnosing.merging import merged
from validation.writers import hung_jobs, link_health
from validation.writers.nccl_logs import devices_of, log_text

DESIGN = cluster(32, ports=64) | {"site": {"names": {"servers": "gpu{n}"}}}


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("text", "hosts"),
    [
        ("gpu[09-10,3],login", "gpu09 gpu10 gpu3 login"),
        ("r[1-2]n[1-2]", "r1n1 r1n2 r2n1 r2n2"),
        ('SLURM_JOB_NODELIST="b,a"', "b a"),
        ("# hosts\r\na slots=2\r\n\r\nb.example.org:1\r\n", "a a b.example.org"),
        ("NODELIST\nn[1-2]\n", "n1 n2"),
    ],
)
def test_node_lists_keep_their_order(text, hosts):
    assert parse_hosts(text) == hosts.split()


@given(st.lists(st.sampled_from(["a", "a8", "a9", "a09", "a10", "a11", "b010"]), min_size=1))
def test_a_compressed_list_expands_to_its_hosts(hosts):
    assert parse_hosts(hostlist(hosts)) == hosts


@pytest.mark.parametrize("text", ["gpu[3-1]", "gpu[1-", "", "a;b", "n[0-999999999]"])
def test_a_bad_node_list_is_refused(text):
    with pytest.raises(InputError, match=r"^nodes: "):
        railwright.diagnose("any.log", nodes=text)


def locator(nodes=None):
    return DiagnosisRequest([], load(DESIGN), nodes=nodes).locator


def test_every_name_of_a_nic_gives_the_same_cable():
    found = locator(NodeList(["gpu3", "gpu1"]))
    by_rank = found.complete(Place(rank=10))
    assert (by_rank.host, by_rank.nic) == ("gpu1", "nic2")
    others = [Place(host="GPU1.example.org", nic=name) for name in ("nic2", "rail2", "mlx5_2")]
    others.append(Place(switch=by_rank.switch, port=by_rank.port))
    assert {found.complete(place).cable for place in others} == {by_rank.cable}


def test_a_place_is_not_guessed():
    found = locator()
    assert found.complete(Place(rank=10)) == Place(rank=10)
    found.learn_devices("gpu1", ["mlx5_0", "mlx5_3", "mlx5_11"])
    assert found.complete(Place(host="gpu1", nic="mlx5_3")).cable is None
    found.learn_devices("gpu2", [f"mlx5_{n}" for n in (0, 3, 4, 5, 6, 9, 10, 11)])
    assert found.complete(Place(host="gpu2", nic="mlx5_3")).nic == "nic1"


def finding(rule, layer, severity="error", **place):
    places = [Place(**place)] if place else []
    return DiagnosisFinding(rule=rule, severity=severity, message=rule, fix="", layer=layer, places=places)


def ranked(*findings):
    found = merged({each.rule: [each] for each in findings})
    return [[each.rule, *(symptom.rule for symptom in each.symptoms)] for each in found]


def test_a_dead_link_leads_what_follows_from_it():
    assert ranked(
        finding("timeout", "job"),
        finding("absent", "rank", rank=3, host="a", nic="nic3"),
        finding("retries", "transport", host="a", nic="nic1"),
        finding("dirty", "link", "warning", host="b", nic="nic1"),
        finding("dark", "link", host="a", nic="nic1"),
    ) == [["dark", "retries", "absent", "timeout"], ["dirty"]]


@pytest.mark.parametrize(
    "other",
    [
        finding("other", "transport", host="a", nic="nic2"),
        finding("other", "rank", rank=2, host="a", nic="nic2"),
        finding("other", "rank", rank=1, host="a", nic="nic1"),
        finding("other", "host", rank=1, host="a", nic="nic1"),
        finding("other", "job"),
    ],
)
def test_a_worn_link_does_not_explain_everything_near_it(other):
    assert ranked(finding("dirty", "link", "warning", host="a", nic="nic1"), other) == [["other"], ["dirty"]]


def test_a_dead_link_of_another_job_explains_no_time_out():
    found = {"links": [finding("dark", "link", host="b", nic="nic1")], "logs": [finding("timeout", "job")]}
    assert [len(merged(found, hosts)) for hosts in ({"a"}, {"a", "b"})] == [2, 1]


@pytest.mark.parametrize(
    ("nodes", "verdict"),
    [(None, "no-fault-seen"), ("server[0-1]", "network-healthy"), ("server[1-2]", "no-fault-seen")],
)
def test_a_fast_test_clears_only_the_nics_that_it_used(nodes, verdict):
    Path("test.log").write_text(log_text(devices_of([0, 1], gpus=1), [2**33], [2**33 / 49e9], "sendrecv"))
    assert rules(railwright.diagnose("test.log", design=cluster(4, "bare"), nodes=nodes)) == [verdict]


@pytest.mark.parametrize(("ports", "verdict"), [([1], "no-fault-seen"), ([1, 2], "network-healthy")])
def test_clean_counters_clear_the_network_only_if_every_cable_has_them(ports, verdict):
    rows = [f"{time},leaf0,{port},{time * 10**9},0" for time in (0, 30, 60) for port in ports]
    Path("counters.csv").write_text("\n".join(["time,device,port,out_octets,in_errors", *rows]))
    assert rules(railwright.diagnose("counters.csv", design=cluster(2, "bare"))) == [verdict]
    assert rules(railwright.diagnose("counters.csv")) == ["no-fault-seen"]


def test_a_file_that_was_not_read_is_named_and_limits_the_verdict():
    Path("in").mkdir()
    Path("in/test.log").write_text(log_text(devices_of([0, 1], gpus=1), [2**33], [2**33 / 49e9], "sendrecv"))
    Path("in/notes.txt").write_text("We rebooted gpu1.")
    found = railwright.diagnose("in", design=cluster(2, "bare"))
    assert rules(found) == ["not-read", "network-healthy"]
    assert "in/notes.txt" in found.findings[0].message
    assert "the files that were read" in found.findings[1].message
    assert [(each["kinds"], bool(each["error"])) for each in found.to_dict()["files"]] == [
        (["logs"], False),
        ([], True),
    ]
    with pytest.raises(InputError, match=r"notes\.txt: is nothing that diagnose reads"):
        railwright.diagnose("in/notes.txt")
    with pytest.raises(InputError, match="there is no file"):
        railwright.diagnose("in", "missing.log")


def incident(kinds, host=1, nic=2):
    """A NIC dies under a job of 32 ranks. Each kind of file shows it in its own way."""
    job = hung_jobs.run(*hung_jobs.training(32), cut={8 * host + nic: 5})
    folder = Path("_".join(kinds))
    folder.mkdir()
    if "log" in kinds:
        retries = [
            f"gpu{near}:7:8 [{nic}] net_ib.cc:1 NCCL WARN NET/IB: Got completion from peer gpu{far}<1> with status=12 "
            f"opcode=0 len=0 vendor err 129 (Send) hca mlx5_{nic}\n"
            for near, far in ((host - 1, host), (host, host + 1))
        ]
        (folder / "job.log").write_text("".join(retries) + hung_jobs.watchdog_log(job))
    if "dumps" in kinds:
        hung_jobs.write_dumps(job, folder / "dumps")
    if "counters" in kinds:
        series = []
        for at in product(range(4), range(8)):
            rates = 200e9 * (np.arange(12) < (4 if at == (host, nic) else 6)) + 100 * (at != (host, nic))
            series += link_health.node_traffic(f"gpu{at[0]}", f"mlx5_{at[1]}", rates)
        (folder / "counters.json").write_text(link_health.prometheus(series, start_s=hung_jobs.START_NS // 10**9))
    if "optics" in kinds:
        ports = [link_health.sound_port(f"mlx5_{at}", np.random.default_rng(at)) for at in range(8)]
        ports[nic] = link_health.FAULTS["dirty-fibre"].inject(ports[nic])
        (folder / "mlxlink.txt").write_text(link_health.mlxlink(ports, f"gpu{host}"))
    return folder


@pytest.mark.parametrize("design", [DESIGN, None], ids=["design", "alone"])
@pytest.mark.parametrize(
    ("kinds", "rule"),
    [
        ("log dumps counters optics", "low-light"),
        ("log dumps counters", "silent-nic"),
        ("dumps counters", "silent-nic"),
        ("log optics", "low-light"),
        ("log dumps", "retry-exceeded"),
    ],
)
def test_one_fault_in_several_kinds_of_file_is_one_finding(kinds, rule, design):
    found = railwright.diagnose(incident(kinds.split()), design=design, nodes="gpu[0-3]")
    alarms = [each for each in found.findings if each.severity != "info"]
    assert [(each.rule, each.severity) for each in alarms] == [(rule, "error")]
    (place,) = alarms[0].places
    assert (place.host, place.nic, bool(place.cable)) == ("gpu1", "nic2" if design else "mlx5_2", bool(design))
    assert len({Path(each.file).parts[1] for each in alarms[0].evidence}) == len(kinds.split())
    document = json.loads(json.dumps(found.to_dict()))
    assert (document["kind"], "hangs" in document["parts"]) == ("mixed", True)


def having(found, **more):
    return found.model_copy(update=more)


def test_a_slow_link_explains_slow_steps_and_weak_light_does_not():
    slow = having(finding("steps", "job"), is_slowness=True)
    dim = having(finding("dim", "link", host="a", nic="nic2"), is_latent=True)
    assert ranked(dim, finding("half", "fabric", "warning", host="a", nic="nic1"), slow) == [["half", "steps"], ["dim"]]
    assert ranked(dim, slow) == [["steps"], ["dim"]]


def test_collisions_are_a_note_until_something_is_slow():
    collisions = having(finding("collisions", "fabric", "info"), as_designed=True)
    assert ranked(collisions, having(finding("steps", "job"), is_slowness=True)) == [["collisions", "steps"]]
    assert ranked(collisions, finding("timeout", "job")) == [["timeout"], ["collisions"]]


@pytest.mark.parametrize(("hours_before", "expected"), [(20, [["flaps", "timeout"]]), (30, [["timeout"], ["flaps"]])])
def test_a_fault_of_another_day_explains_no_time_out(hours_before, expected):
    flaps = having(
        finding("flaps", "link", host="a", nic="nic1"), last_seen_s=link_health.START_S - 3600 * hours_before
    )
    assert ranked(flaps, having(finding("timeout", "job"), since="2026-01-01 00:00:00 UTC")) == expected


def test_counters_of_another_time_or_cut_short_hide_no_fault():
    def counters(host, rates_bps, start_s):
        downs = link_health.node_counter(
            "node_infiniband_link_downed_total", host, "mlx5_0", -np.diff(rates_bps, prepend=1e11) / 1e11
        )
        return link_health.prometheus([downs, *link_health.node_traffic(host, "mlx5_0", rates_bps)], start_s=start_s)

    Path("dead.json").write_text(counters("gpu1", [1e11] * 5 + [0] * 5, link_health.START_S))
    Path("undated.json").write_text(counters("gpu2", [1e11] * 10, 0))
    Path("cut.json").write_text(counters("gpu3", [1e11] * 10, 0)[:300])
    first, second, *_ = railwright.diagnose(".", design=DESIGN).findings
    assert (first.rule, first.severity, first.places[0].host) == ("link-flaps", "error", "gpu1")
    assert second.rule == "not-read"
    assert [each.file for each in second.evidence] == ["cut.json"]


def test_a_nic_that_is_down_on_one_server_alone_needs_no_design():
    for host in range(4):
        ports = [
            link_health.MadePort("mlx5_0", state="down" if host == 2 else "up"),
            link_health.MadePort("mlx5_1", state="down"),
        ]
        Path(f"gpu{host}.txt").write_text(link_health.mlxlink(ports, f"gpu{host}"))
    (down,) = [each for each in railwright.diagnose(".").findings if each.is_fault]
    assert (down.rule, str(down.places[0])) == ("link-down", "gpu2 mlx5_0")


@pytest.mark.parametrize("calls", range(8, 12))
def test_the_one_rank_without_a_time_out_is_named_wherever_it_stopped(calls):
    job = hung_jobs.run(*hung_jobs.training(32, tp=8, steps=6), stop={18: calls})
    Path("job.log").write_text(hung_jobs.watchdog_log(job))
    assert [(each.rule, each.ranks) for each in railwright.diagnose("job.log").findings] == [("silent-rank", [18])]
