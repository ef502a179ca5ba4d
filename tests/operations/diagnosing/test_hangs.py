"""Hangs. The oracle is `hung_jobs.run`, which executes the ranks' calls with a fault that the test chose."""

import gzip
import json
import pickle
import random

import pytest

import railwright
from validation.writers.hung_jobs import (
    START_NS,
    Call,
    dump,
    ras_json,
    ras_text,
    run,
    training,
    watchdog_log,
    write_dumps,
)

FORMS = [{}, {"as_json": True}, {"only_active": True}, {"buffer": 4}, {"batched": True}]
FORMS.append({"batched": True, "only_active": True})


def alarms(*paths, **options):
    return [each for each in railwright.diagnose(*paths, **options).findings if each.severity != "info"]


def blamed(*paths):
    return [(each.rule, each.ranks) for each in alarms(*paths)]


def saved(folder, text, name="report.txt"):
    (folder / name).write_text(text)
    return folder / name


def hung(rank=5, after=6, **layout):
    return run(*training(16, **layout), stop={rank: after})


@pytest.mark.parametrize("form", FORMS, ids=str)
def test_the_rank_that_stopped_is_blamed_and_none_that_waits(tmp_path, form):
    rng = random.Random(1)
    for case in range(6):
        groups, calls = training(16, tp=rng.choice([2, 4]), pp=rng.choice([1, 2]))
        rank = rng.randrange(16)
        job = run(groups, calls, stop={rank: rng.randrange(len(calls[rank]))}, ahead=rng.choice([1, 2]))
        assert blamed(write_dumps(job, tmp_path / str(case), **form)) == [("never-joined", [rank])], case


@pytest.mark.parametrize("form", FORMS, ids=str)
def test_healthy_dumps_raise_no_alarm(tmp_path, form):
    result = railwright.diagnose(write_dumps(run(*training(16, pp=2)), tmp_path, without=[3], **form))
    assert [each.rule for each in result.findings] == ["no-hang"]
    assert "There is no current dump of rank 3." in result.cannot_see


def test_dumps_of_a_job_that_moves_on_raise_no_alarm(tmp_path):
    groups, calls = training(4, steps=9)
    for rank in range(4):  # Each is taken a step later, with calls in flight.
        moment = run(groups, calls, cut=dict.fromkeys(calls, 4 * rank + 1))
        (tmp_path / f"trace_{rank}").write_bytes(dump(moment, rank))
    assert not alarms(tmp_path)


@pytest.mark.parametrize("fault", [{"stop": {5: 6}}, {"cut": {5: 6}}], ids=["one is late", "all are in a collective"])
@pytest.mark.parametrize(("after_s", "is_hung"), [(0.05, False), (600, True)], ids=["running", "stuck watchdog"])
def test_work_that_the_watchdog_has_yet_to_retire_shows_that_the_job_runs(tmp_path, fault, after_s, is_hung):
    path = write_dumps(run(*training(16), **fault), tmp_path) / "nccl_trace_rank_2"
    document = pickle.loads(path.read_bytes())
    found_ns = document["entries"][-1]["time_created_ns"] + int(after_s * 1e9)
    last = [entry for entry in document["entries"] if entry["retired"]][-1]
    last |= {"retired": False, "time_discovered_completed_ns": found_ns}
    path.write_bytes(pickle.dumps(document))
    assert bool(alarms(tmp_path)) == is_hung


def test_a_finding_names_the_collective_the_time_and_the_cable(tmp_path):
    design = {"cluster": {"gpus": 32}, "site": {"names": {"servers": "gpu{n}"}}}
    (finding,) = alarms(write_dumps(hung(), tmp_path), design=design, nodes="gpu3,gpu1")
    assert "all_reduce #2 of group 3" in finding.message
    assert "15 other ranks only wait" in finding.message
    assert finding.since == "2025-06-15 15:06:40 UTC"
    assert "train.py:40 in step" in finding.evidence[-1].text
    (place,) = finding.places
    assert (place.host, place.gpu) == ("gpu3", 5)
    assert place.cable


def test_a_rank_that_left_no_dump_is_told_from_one_whose_dump_was_lost(tmp_path):
    assert blamed(write_dumps(hung(after=5), tmp_path / "a", without=[5, 10])) == [("silent-rank", [5])]
    assert blamed(write_dumps(hung(), tmp_path / "b", without=[10])) == [("never-joined", [5])]


def test_a_dump_of_an_earlier_run_counts_as_missing(tmp_path):
    write_dumps(hung(after=5), tmp_path, without=[5])
    earlier = dump(run(*training(16, steps=9)), 5, start_ns=START_NS - 86400 * 10**9)
    (tmp_path / "nccl_trace_rank_5").write_bytes(earlier)
    assert blamed(tmp_path) == [("silent-rank", [5])]


def test_one_dump_of_many_blames_nobody(tmp_path):
    (tmp_path / "trace_0.gz").write_bytes(gzip.compress(dump(hung(), 0)))
    assert blamed(tmp_path) == [("collective-pending", [])]


def test_if_all_joined_and_none_finished_the_network_is_suspected(tmp_path):
    (finding,) = alarms(write_dumps(run(*training(16, tp=4), cut={5: 6}), tmp_path))
    assert (finding.rule, finding.ranks) == ("stuck-in-network", [])
    assert [place.rank for place in finding.places] == [1, 5, 9, 13]


@pytest.mark.parametrize("change", [{"op": "broadcast"}, {"elements": 7}])
def test_the_rank_that_calls_something_else_is_blamed(tmp_path, change):
    groups, calls = training(16)
    calls[9][6] = calls[9][6]._replace(**change)
    assert blamed(write_dumps(run(groups, calls), tmp_path)) == [("collective-mismatch", [9])]


def test_calls_in_another_order_are_a_deadlock(tmp_path):
    groups, calls = training(16)
    calls[9][6:8] = calls[9][7], calls[9][6]
    ((rule, ranks),) = blamed(write_dumps(run(groups, calls), tmp_path))
    assert (rule, ranks) == ("collective-deadlock", [9])


def test_a_collective_that_one_rank_alone_calls_is_its_fault(tmp_path):
    groups, calls = training(16)
    calls[0].append(Call("0"))
    assert blamed(write_dumps(run(groups, calls), tmp_path)) == [("never-joined", [0])]


def test_a_gpu_error_leaves_finished_work_pending(tmp_path):
    write_dumps(hung(after=9), tmp_path)
    for rank in (5, 12):
        path = tmp_path / f"nccl_trace_rank_{rank}"
        document = pickle.loads(path.read_bytes())
        for entry in document["entries"][2:]:
            entry |= {"state": "scheduled", "retired": False}
        path.write_bytes(pickle.dumps(document))
    assert blamed(tmp_path) == [("never-joined", [5]), ("stale-gpu-state", [12])]


def test_version_1_4_numbers_its_groups_on_each_rank(tmp_path):
    job = hung()
    for rank in job.entries:
        new = pickle.loads(dump(job, rank))
        kept = ("record_id", "pg_id", "profiling_name", "state", "retired", "input_sizes")
        entries = [{key: each[key] for key in kept} | {"seq_id": each["collective_seq_id"]} for each in new["entries"]]
        config = {at: json.loads(group["ranks"]) for at, group in enumerate(new["pg_config"].values())}
        old = {"entries": entries, "version": "1.4", "pg_config": config}
        (tmp_path / f"trace_{rank}").write_bytes(pickle.dumps(old))
    assert blamed(tmp_path) == [("never-joined", [5])]


def test_gloo_lists_no_ranks_and_completes_no_entry(tmp_path):
    job = hung(15, 4)
    for rank in job.entries:
        document = pickle.loads(dump(job, rank)) | {"pg_config": {"": {"name": "", "desc": "", "ranks": "[]"}}}
        for entry in document["entries"]:
            entry |= {"state": "scheduled", "profiling_name": entry["profiling_name"].replace("nccl", "gloo")}
        (tmp_path / f"trace_{rank}").write_bytes(pickle.dumps(document))
    assert blamed(tmp_path) == [("never-joined", [15])]
    (tmp_path / "trace_15").write_bytes(b"")
    assert blamed(tmp_path) == [("silent-rank", [15]), ("not-read", [])]


def test_a_damaged_dump_does_not_stop_the_others(tmp_path):
    path = write_dumps(hung(), tmp_path) / "nccl_trace_rank_9"
    path.write_bytes(path.read_bytes()[:900])
    assert blamed(tmp_path) == [("never-joined", [5]), ("not-read", [])]
    with pytest.raises(railwright.InputError, match="cut short"):
        railwright.diagnose(path)
    with pytest.raises(railwright.InputError, match="its name gives no rank"):
        railwright.diagnose((tmp_path / "nccl_trace_rank_8").rename(tmp_path / "dump.pkl"))


def test_the_watchdog_shows_who_logged_nothing(tmp_path):
    groups = {"0": list(range(8))}
    calls = {rank: [Call("0")] * 5 for rank in range(8)}
    chatter = "loading a shard\n" * 80_000
    log = saved(tmp_path, chatter + watchdog_log(run(groups, calls, stop={7: 3})))
    assert blamed(log) == [("silent-rank", [7])]
    assert blamed(saved(tmp_path, watchdog_log(run(groups, calls, cut={7: 3})))) == [("stuck-in-network", [])]
    # Nothing says that there is no rank 8.
    unsized = watchdog_log(run(groups, calls, cut={7: 3})).partition("\n")[2]
    assert blamed(saved(tmp_path, unsized)) == [("collective-timeout", [])]
    calls[2] = [Call("0", elements=5)]
    assert blamed(saved(tmp_path, watchdog_log(run(groups, calls)))) == [("collective-mismatch", [2])]


def test_ranks_that_log_nothing_may_be_through_with_a_broadcast(tmp_path):
    job = run({"0": list(range(8))}, {rank: [Call("0", "broadcast")] for rank in range(8)}, cut={1: 0})
    log = watchdog_log(job, without=[0, 2, 3]).replace("[rank", "train: 0%|   |\r" * 200 + "[rank")
    assert blamed(saved(tmp_path, log)) == [("collective-timeout", [])]


def test_a_rank_that_was_told_to_dump_shows_that_it_never_joined(tmp_path):
    job = run({"0": [0, 1, 2]}, {rank: [Call("0")] * 5 for rank in range(3)}, stop={1: 3})
    told = (
        "[rank1]:[E615 15:16:41.0 ProcessGroupNCCL.cpp:1987] [PG ID 0 PG GUID 0(default_pg) Rank 1] Received a dump "
        "signal due to a collective timeout from  rank 0. Last enqueued NCCL work: 3, last completed NCCL work: 3.\n"
    )
    assert blamed(saved(tmp_path, watchdog_log(job) + told)) == [("never-joined", [1])]


@pytest.mark.parametrize("report", [ras_text, ras_json])
class TestRas:
    def test_a_silent_process_is_named_by_its_rank_in_the_job(self, tmp_path, report):
        (finding,) = alarms(saved(tmp_path, report(hung(13), dead=[13])))
        assert (finding.rule, finding.severity, finding.ranks) == ("silent-rank", "error", [13])
        assert [(place.address, place.gpu) for place in finding.places] == [("10.0.0.2", 5)]

    def test_one_report_warns_and_two_prove_a_hang(self, tmp_path, report):
        once = report(hung(13))
        assert [(each.severity, each.ranks) for each in alarms(saved(tmp_path, once))] == [("warning", [13])]
        assert blamed(saved(tmp_path, f"$ ncclras\n{once}$ ncclras\n{once}")) == [("never-joined", [13])]

    def test_counts_that_move_and_counts_in_step_raise_no_alarm(self, tmp_path, report):
        assert not alarms(saved(tmp_path, report(hung(13, 2)) + report(hung(13, 10))))
        assert not alarms(saved(tmp_path, report(run(*training(16)))))

    def test_one_cause_is_one_finding(self, tmp_path, report):
        job = hung(13, 5)
        saved(tmp_path, report(job, dead=[13]))
        saved(tmp_path, watchdog_log(job), "job.log")
        result = railwright.diagnose(write_dumps(job, tmp_path, without=[13]))
        (finding,) = result.findings
        assert finding.ranks == [13]
        assert any(each.file.endswith("report.txt") for each in finding.evidence)
        assert result.to_page().sections[1].title == "Unfinished operations"


def test_counts_that_stand_still_are_a_warning(tmp_path):
    job = run(*training(16))
    assert blamed(saved(tmp_path, ras_json(job) + ras_json(job, time="2025-06-15 15:20:00"))) == [("no-progress", [])]


def test_ras_of_nccl_2_24_lists_ranks_apart_from_their_processes(tmp_path):
    text = ras_text(run({"0": list(range(16))}, {rank: [] for rank in range(16)}), dead=[13])
    old = text.replace("Rank 13 -- GPU 5 managed by process 9013 on node 10.0.0.2", "The missing rank: 13")
    (finding,) = alarms(saved(tmp_path, old))
    assert [(place.rank, place.address) for place in finding.places] == [(13, "10.0.0.2")]
    assert blamed(saved(tmp_path, text.partition("\nErrors\n=")[0])) == [("cut-short", [])]


def test_an_error_of_a_communicator_is_a_finding(tmp_path):
    document = json.loads(ras_json(run(*training(16))))
    document["communicators"][-1]["ranks"][1]["status"]["async_error"] = 1
    assert blamed(saved(tmp_path, json.dumps(document))) == [("communicator-error", [15])]
    document["communicators"][-1]["ranks"][1]["status"] = {"abort_flag": True}
    assert blamed(saved(tmp_path, json.dumps(document))) == [("communicator-aborted", [])]
    del document["communicators"][0]["ranks"][7]
    assert blamed(saved(tmp_path, json.dumps(document))) == [("silent-rank", [7])]
