"""The default engine against the run of every packet. Budgets are small, so that small designs are sampled."""

import numpy as np
import pytest
from support import cluster, flow_table, outcome
from support.serving import at_once, service, ticking

import railwright
from railwright.errors import InputError
from railwright.run.fidelity import comparison

ENGINES = ("auto", "packet", "flow")
SMALL = {"switch": {"base": "generic", "ports": 8}}
FEW_CREDITS = {"kind": "infiniband", "lane_buffer": "20kB"}
SHALLOW = {"kind": "infiniband", "lane_buffer": "60kB"}
WEB_ECN = {"kind": "roce", "ecn": {"kmin": "30kB", "kmax": "30kB", "pmax": 1}}
TINY_MODEL = {"base": "llama-3-8b", "layers": 8, "hidden": 512, "ffn": 1024, "heads": 8, "vocab": 2000}
TRAINING = {"kind": "training", "model": TINY_MODEL, "sharding": "full", "seq_len": 512}


def collective(op, size, **more):
    return {"kind": "collective", "op": op, "sizes": size} | more


def incast(senders, size):
    return {"kind": "flows", "pattern": {"kind": "incast", "senders": senders}, "size": size}


def run(design, workload, engine="auto", **simulation):
    return outcome(design, workload, engine=engine, **{"what_if": False} | simulation)


def headline(ran):
    return ran.workloads["w"].measure[1]


def rules(ran):
    return {finding.rule for finding in ran.findings}


def test_it_is_the_default():
    assert railwright.load({"cluster": {"gpus": 8}}).simulation.engine == "auto"


@pytest.mark.parametrize("transport", ["infiniband", "roce", "uet"])
def test_where_nothing_queues_flows_are_the_answer(transport):
    design, ring = cluster(8, transport=transport), collective("all_reduce", "64MB", algorithm="ring")
    ran = run(design, ring)
    assert (ran.engine, headline(ran)) == ("flow", headline(run(design, ring, "flow")))
    assert headline(ran) == pytest.approx(headline(run(design, ring, "packet")), rel=0.03)
    assert "No packets" in ran.workloads["w"].engine_accuracy.summary


def test_flows_that_only_share_their_senders_nic_queue_nowhere(tmp_path):
    flows = flow_table(tmp_path, [(0, 1, 10**10, 0), (0, 2, 10**10, 0)])
    assert run(cluster(4, transport="roce"), flows).engine == "flow"


def test_a_run_within_the_budget_is_that_of_every_packet():
    design = cluster(16, transport="roce", **SMALL)
    ran, whole = (run(design, incast(8, "2MB"), engine) for engine in ("auto", "packet"))
    assert (ran.engine, headline(ran), rules(ran)) == ("packet", headline(whole), rules(whole))
    assert ran.workloads["w"].engine_accuracy.error == 0


SAMPLED = {
    "repeated collectives": (cluster(8, {"base": "bare", "gpu": "h100"}, transport=FEW_CREDITS, **SMALL), TRAINING),
    "early marks": (cluster(16, transport=WEB_ECN, **SMALL), incast(4, "300MB")),
    "adaptive routing round a slow link": (
        cluster(16, transport="infiniband", **SMALL)
        | {"failures": [{"kind": "link_degraded", "link": ["leaf0", "spine0"], "factor": 0.25}]},
        collective("all_reduce", "100MB", algorithm="ring"),
    ),
    "an outage": (
        cluster(8, transport="roce", switch={"base": "generic", "ports": 4})
        | {"failures": [{"kind": "link_down", "link": ["leaf0", "spine0"], "at": "100us", "convergence": "1ms"}]},
        collective("all_reduce", "200MB", algorithm="ring"),
    ),
}


@pytest.mark.parametrize("name", SAMPLED)
def test_samples_give_the_answer_of_every_packet(name):
    design, workload = SAMPLED[name]
    ran, whole = run(design, workload, budget=300_000), run(design, workload, "packet")
    accuracy = ran.workloads["w"].engine_accuracy
    assert ran.engine == "hybrid"
    assert accuracy.simulated_hops < whole.workloads["w"].counters["packet_hops"] / 2
    assert headline(ran) == pytest.approx(headline(whole), rel=0.1)


def test_samples_bring_the_findings_of_packets():
    transport = {"kind": "roce", "ecn": False, "congestion_control": "none"}
    storm = {"kind": "pause_storm", "host": "server0:nic0", "until": "2ms"}
    design, flows = cluster(16, transport=transport, **SMALL), incast(8, "10GB")
    assert "pfc-only" in rules(run(design, flows, budget=100_000))
    assert "pause-storm" in rules(run(design | {"failures": [storm]}, flows, budget=100_000))


def test_flows_that_only_pauses_slow_are_sampled_too(tmp_path):
    converging = [(src, 0, 100_000_000, 0) for src in (4, 8, 12)]
    flows = flow_table(
        tmp_path, [*converging, *((src + 1, at + 1, 100_000_000, 0) for at, src in enumerate((4, 8, 12)))]
    )
    design = cluster(16, transport="infiniband", **SMALL)
    ran, whole, on_flows = (run(design, flows, engine, budget=100_000) for engine in ("auto", "packet", "flow"))
    assert headline(whole) > 1.2 * headline(on_flows)
    assert headline(ran) == pytest.approx(headline(whole), rel=0.1)
    assert "head-of-line-blocking" in rules(ran) & rules(whole)


def test_the_range_of_a_storm_covers_the_victims_that_a_sample_left_out():
    design = cluster(16, transport="roce", load_balancing="adaptive", switch=SMALL["switch"] | {"buffer": "4MB"})
    design["failures"] = [{"kind": "pause_storm", "host": "server3:nic0", "until": "5ms"}]
    flows = {"kind": "flows", "pattern": "permutation", "size": "40MB"}
    ran, whole = run(design, flows, budget=200_000), run(design, flows, "packet")
    error = ran.workloads["w"].engine_accuracy.error
    assert headline(whole) > 2 * headline(run(design, flows, "flow"))
    assert 1 / (1 + error) < headline(ran) / headline(whole) < 1 + error
    assert ran.workloads["w"].time_s == pytest.approx(whole.workloads["w"].time_s, rel=0.5)
    assert {"pause-storm", "unsettled"} <= rules(ran)


def test_a_few_random_losses_do_not_settle_a_step():
    design = cluster(8, {"base": "bare", "gpu": "h100"}, transport="infiniband", **SMALL)
    result = run(design | {"failures": [{"kind": "loss", "rate": 1e-4}]}, TRAINING, budget=200_000).workloads["w"]
    assert 0 < result.counters["timeouts"] < 25  # Their number is uncertain by its square root.
    assert not result.engine_accuracy.settled


def test_the_backlog_of_arrivals_outgrows_their_sample():
    design = cluster(16, transport=SHALLOW, **SMALL)
    stream = {"kind": "flows", "pattern": {"kind": "poisson", "load": 0.75, "flows": 5000}, "size": "500kB"}
    ran, whole, flows = (run(design, stream, each, budget=300_000).workloads["w"] for each in ENGINES)
    assert whole.fct_s.mean > 5 * flows.fct_s.mean
    assert 1 / 1.5 < ran.fct_s.mean / whole.fct_s.mean < 1.5
    assert not ran.engine_accuracy.settled


def test_the_percentiles_of_arrivals_follow_those_of_packets():
    design = cluster(16, transport=SHALLOW, **SMALL)
    stream = {"kind": "flows", "pattern": {"kind": "poisson", "load": 0.35, "flows": 4000}, "size": "500kB"}
    ran, whole, flows = (run(design, stream, each, budget=1_000_000).workloads["w"] for each in ENGINES)
    assert whole.fct_s.p99 > 3 * flows.fct_s.p99
    assert ran.fct_s.p50 == pytest.approx(whole.fct_s.p50, rel=0.15)
    assert ran.fct_s.p99 == pytest.approx(whole.fct_s.p99, rel=0.3)  # The sample has about a hundred flows.
    assert ran.fct_s.min > 500e3 * 8 / 400e9


def test_the_range_of_a_collective_beside_arrivals_holds_its_packets():
    stream = {"kind": "flows", "pattern": {"kind": "poisson", "load": 0.4, "flows": 5000}, "size": "500kB"}
    backend = SMALL | {"link": {"speed": "400G"}, "topology": {"rails": 1}, "transport": SHALLOW}
    jobs = {"w": stream, "c": collective("all_to_all", "8MB")}
    design = {"cluster": {"gpus": 16, "server": "bare"}, "networks": {"backend": backend}, "workloads": jobs}
    ran, whole = (
        railwright.simulate(design | {"simulation": {"concurrent": True, "what_if": False} | simulation}).workloads["c"]
        for simulation in ({"budget": 1_200_000}, {"engine": "packet"})
    )
    assert abs(ran.time_s / whole.time_s - 1) < ran.engine_accuracy.error


def test_a_ring_beside_a_stream_is_sampled_while_flows_still_arrive():
    stream = {"kind": "flows", "pattern": {"kind": "poisson", "load": 0.3, "flows": 4000}, "size": "500kB"}
    jobs = {"ring": collective("all_reduce", "80MB", algorithm="ring", ranks="0-15"), "w": stream | {"ranks": "0-15"}}
    design = cluster(16, transport="infiniband", **SMALL) | {"workloads": jobs}
    sampled, whole = (
        railwright.simulate(design | {"simulation": {"concurrent": True, "what_if": False} | simulation}).workloads
        for simulation in ({"budget": 1_000_000}, {"engine": "packet"})
    )
    accuracy = sampled["ring"].engine_accuracy
    assert not accuracy.settled
    assert accuracy.low_s < whole["ring"].time_s < accuracy.high_s < 2 * whole["ring"].time_s


def test_a_flow_that_carries_on_behind_a_loss_is_not_taken_for_stalled():
    design = cluster(8, transport="roce", load_balancing="adaptive", switch={"base": "generic", "ports": 4})
    design["failures"] = [{"kind": "loss", "rate": 1e-4}]
    ran, whole = (run(design, collective("all_to_all", "600MB"), each, budget=200_000) for each in ENGINES[:2])
    assert headline(ran) == pytest.approx(headline(whole), rel=0.15)


def test_a_large_job_is_sampled_around_its_bottleneck():
    design = cluster(2048, transport="roce", switch={"base": "generic", "ports": 16})
    ring = collective("all_reduce", "4GB", algorithm="ring")
    ran, flows = run(design, ring, budget=400_000), run(design, ring, "flow")
    accuracy = ran.workloads["w"].engine_accuracy
    assert accuracy.simulated_hops < 400_000 < accuracy.packet_hops / 1000
    # No link carries more than it can, and DCQCN keeps a full one well over half busy.
    assert 0.98 < headline(ran) / headline(flows) < 1.6


def test_an_answer_that_the_budget_cannot_settle_is_a_range():
    design = cluster(512, transport="roce", switch={"base": "generic", "ports": 32})
    ran = run(design, collective("all_to_all", "4GB"), budget=100_000)
    result = ran.workloads["w"]
    assert not result.engine_accuracy.settled
    assert result.engine_accuracy.low_s < 0.9 * result.time_s < 1.1 * result.time_s < result.engine_accuracy.high_s
    assert "unsettled" in rules(ran)


def test_a_loss_too_rare_for_a_sample_to_meet_is_not_called_free():
    design = cluster(8, transport="infiniband") | {"failures": [{"kind": "loss", "rate": 1e-6}]}
    result = run(design, collective("all_reduce", "64GB", algorithm="ring"), budget=100_000).workloads["w"]
    assert not result.counters["drops"]
    assert not result.engine_accuracy.settled


def test_inference_waits_for_its_cache_as_long_as_packets_take():
    requests = at_once(4, 20_000, 2)
    serving = service(requests, {"batch_tokens": 20_000}, disaggregate={"prefill_gpus": 1, "decode_gpus": 1})
    design = ticking(2, transport=FEW_CREDITS)
    sampled, whole, flows = (
        run(design, serving, engine, budget=40_000).workloads["w"] for engine in ("auto", "packet", "flow")
    )
    assert sampled.engine == "hybrid"
    waits_s = [each.ttft_breakdown_s["kv_transfer"] for each in (sampled, whole, flows)]
    assert waits_s[0] == pytest.approx(waits_s[1], rel=0.1)
    assert waits_s[1] > 1.3 * waits_s[2]


def test_a_service_whose_last_operation_takes_no_time_is_sampled():
    serving = {
        "kind": "inference",
        "model": "llama-3-8b",
        "parallel": {"tp": 1},
        "disaggregate": {"prefill_gpus": 3, "decode_gpus": 1},
        "requests": {"rate": 200, "count": 9, "input_tokens": 2048, "output_tokens": 8},
    }
    design = cluster(4, {"base": "bare", "gpu": "h100"}, transport="roce", link={"speed": "100G"})
    ran, flows = run(design, serving, budget=100_000), run(design, serving, "flow")
    assert ran.engine == "hybrid"
    assert ran.workloads["w"].time_s == pytest.approx(flows.workloads["w"].time_s, rel=0.25)


def test_jobs_that_run_together_each_get_their_own_samples():
    jobs = {
        "a": incast(3, "60MB") | {"ranks": "0-3"},
        "b": collective("all_to_all", "128MB", ranks="4-7"),
    }
    design = cluster(8, transport=WEB_ECN) | {"workloads": jobs}
    sampled, whole = (
        railwright.simulate(design | {"simulation": {"concurrent": True, "what_if": False} | simulation}).workloads
        for simulation in ({"budget": 100_000}, {"engine": "packet"})
    )
    for name, traffic in (("a", "flows"), ("b", "all_to_all")):
        assert {tuple(phase.traffic) for phase in sampled[name].phases} == {(traffic,)}
        assert sampled[name].time_s == pytest.approx(whole[name].time_s, rel=0.15)


def test_traffic_that_recurs_is_simulated_once(monkeypatch):
    design, flows = cluster(16, transport="uet", **SMALL), incast(5, "1GB")
    first = run(design, flows, budget=100_000)
    monkeypatch.setattr(comparison, "fast_forward", None)
    assert headline(run(design | {"costing": {"gpu_hour_usd": 7}}, flows, budget=100_000)) == headline(first)
    with pytest.raises(TypeError):
        run(cluster(16, transport={"kind": "uet", "trimming": False}, **SMALL), flows, budget=100_000)


def test_a_switch_that_packets_cannot_run_on_gives_a_range_and_the_reason():
    design = cluster(16, transport="roce", switch={"base": "generic", "ports": 8, "buffer": "100kB"})
    with pytest.raises(InputError, match="no room"):
        run(design, incast(8, "2MB"), "packet")
    accuracy = run(design, incast(8, "2MB")).workloads["w"].engine_accuracy
    assert not accuracy.settled
    assert "no room" in accuracy.summary


@pytest.mark.parametrize("seed", range(12))
def test_any_design_is_sampled_within_its_budget_and_no_faster_than_its_ports(seed):
    rng = np.random.default_rng(seed)

    def choice(*options):
        return options[rng.integers(len(options))]

    transport = choice("roce", "infiniband", "uet", "scheduled", "srd", "tcp", "ttpoe")
    design = cluster(
        32,
        choice("bare", "dgx-h100"),
        transport=transport,
        topology={"rails": 1},
        switch={"base": "generic", "ports": 16},
    )
    design["failures"] = [
        choice(
            {"kind": "loss", "rate": 1e-4},
            {"kind": "random_links", "fraction": 0.1, "factor": 0.5},
            {"kind": "random_links", "fraction": 0.05, "at": "1ms", "convergence": "1ms"},
        )
    ]
    workload = choice(
        collective(choice("all_reduce", "all_to_all", "broadcast"), "2GB"),
        {"kind": "flows", "pattern": {"kind": "poisson", "load": 0.4, "flows": 2000}, "size": "1MB"},
    )
    result = run(design, workload, budget=100_000).workloads["w"]
    assert result.engine_accuracy.simulated_hops < 300_000
    assert all(load.max_utilisation < 1.1 for load in result.link_load if "NIC" in load.tier)
