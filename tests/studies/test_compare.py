import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import custom, flow_table, leaf_spine
from support.studying import SMALL, run_in_process
from typer.testing import CliRunner

import railwright
from railwright import InputError, compare, load
from railwright.cli import app
from railwright.studies.comparing.differences import differences
from railwright.studies.seeds import random_inputs
from railwright.studies.significance import clearly_less

TRAINING = {"kind": "training", "parallel": {"tp": 8}, "global_batch": 16}


@pytest.fixture(autouse=True)
def runner(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return run_in_process("comparing", monkeypatch)


def design(workload=None, costing=None, **backend):
    workloads = {"w": workload} if workload else {}
    return load(SMALL, {"networks": {"backend": backend}, "workloads": workloads, "costing": costing or {}})


def full_and_thin(workload=TRAINING, **costing):
    costing = {"gpu_hour_usd": 0.2} | costing  # so that the network's price counts
    return {
        name: design(workload, costing, topology={"oversubscription": n}) for name, n in (("full", 1), ("thin", 15))
    }


def leader(verdict):
    return verdict.winner or verdict.tied[0]


def rules(result):
    return [finding.rule for finding in result.findings]


def test_money_is_the_hour_of_the_cluster_times_the_time():
    designs = full_and_thin(None, gpu_hour_usd=3, years=5, pue=1.5, usd_per_kwh=0.2)
    result, money = compare(designs), []
    for found, given_design in zip(result.designs, designs.values(), strict=True):
        plan, time_s = railwright.plan(given_design), railwright.simulate(given_design).workloads["w"].time_s
        hour = 128 * 3 + plan.to_dict()["ownership"]["total_usd"] / (5 * 8760)
        assert (found.cost_usd, found.power_w, found.usd_per_hour) == pytest.approx((plan.cost_usd, plan.power_w, hour))
        money.append(hour * time_s)
    assert result.designs[1].relative_money == pytest.approx(money[1] / money[0])
    assert result.verdict.winner == "full"
    assert f"{1 - money[0] / money[1]:.0%} less money than thin" in result.verdict.sentence
    assert "of line rate by" in result.verdict.sentence
    assert [each.seeds for each in result.designs] == [[1], [1]]


def test_the_winner_changes_at_each_price_that_is_named():
    verdict = compare(full_and_thin()).verdict
    found = {each.of if each.kind == "part" else each.kind: each for each in verdict.break_even}
    prices = {"quantum-2": lambda usd: {"quotes": {"quantum-2": usd}}, "gpu_hour": lambda usd: {"gpu_hour_usd": usd}}
    for name, costing in prices.items():
        step = math.copysign(0.001, found[name].usd - found[name].now_usd)
        before, beyond = (compare(full_and_thin(**costing(found[name].usd * (1 + n * step)))) for n in (-1, 1))
        assert (leader(before.verdict), leader(beyond.verdict)) == (leader(verdict), found[name].then)


def test_a_close_call_rests_on_estimates_until_parts_are_quoted():
    even = next(each.usd for each in compare(full_and_thin()).verdict.break_even if each.kind == "gpu_hour")
    close = compare(full_and_thin(gpu_hour_usd=1.02 * even))
    assert rules(close) == ["estimated-prices"]
    assert "Prices at which the winner changes" in str(close)
    quotes = {line.part: line.unit_cost_usd for each in full_and_thin().values() for line in railwright.plan(each).bom}
    quoted = compare(full_and_thin(gpu_hour_usd=1.02 * even, quotes=quotes))
    assert (rules(quoted), {each.kind for each in quoted.verdict.break_even}) == ([], {"network", "gpu_hour"})


def test_the_luck_of_the_hash_is_no_win():
    hashed = design("flows", load_balancing="ecmp")
    designs = [hashed, hashed.changed({"simulation.seed": 100})]
    result = compare(designs)
    assert (result.verdict.winner, set(result.verdict.tied)) == (None, {"design #1", "design #2"})
    assert result.verdict.sentence.startswith("There is no clear winner")
    assert result.designs[1].seeds == [100, 101, 102, 103, 104]
    assert result.designs[0].spread["w"].min_s < result.designs[0].spread["w"].max_s
    assert "one-seed" in rules(compare(designs, seeds=1))
    assert compare({"ecmp": hashed, "adaptive": design("flows")}).verdict.winner == "adaptive"


def test_chance_passes_for_a_difference_once_in_twenty_times():
    draws = np.random.default_rng(1).normal(100, 1, (1000, 2, 5)).tolist()
    assert 30 < sum(clearly_less(a, b) or clearly_less(b, a) for a, b in draws) < 70


@settings(max_examples=25)
@given(
    st.sampled_from(["ecmp", "spray", "adaptive", "destination", "flowlet", "reps", "multipath"]),
    st.sampled_from(["collective", {"kind": "collective", "op": "all_to_all", "sizes": ["1GiB"]}, TRAINING]),
    st.sampled_from(["packed", "scattered"]),
)
def test_a_design_that_gets_one_seed_needs_no_more(balancer, workload, placement):
    first = design(workload, load_balancing=balancer).changed({"workloads.w.placement": placement})
    first = first.changed({"simulation.what_if": False, "cluster.gpus": 64, "networks.backend.switch.ports": 16})
    if not random_inputs(first):
        one, other = (railwright.simulate(first.changed({"simulation.seed": seed})) for seed in (1, 2))
        assert one.workloads["w"].time_s == other.workloads["w"].time_s


def test_a_design_that_cannot_work_does_not_win():
    roce = {"switch": "tomahawk-5", "transport": "roce", "load_balancing": "spray"}
    result = compare({"cheap": design(TRAINING, **roce), "sound": design(TRAINING)})
    assert result.designs[0].relative_money < 1
    assert result.verdict.winner == "sound"
    assert "rules out cheap (nic-unable)" in result.verdict.sentence
    assert "nic-unable" in rules(result)


def test_without_shared_work_cost_decides_and_without_a_price_time(tmp_path):
    result = compare(
        {"full": design(), "thin": design(topology={"oversubscription": 3}).changed({"workloads.w": None})}
    )
    assert (result.verdict.winner, result.verdict.by) == ("thin", "cost")
    assert "unshared-workloads" in rules(result)

    def of_speed(gbps):
        (folder := tmp_path / str(gbps)).mkdir()
        given = custom(folder, leaf_spine(2, 1, 1, gbps))
        given["networks"]["management"] = {"switch": "quantum-2"}  # which has no plan
        return given | {"workloads": {"w": flow_table(folder, [(0, 1, 10**9, 0)])}}

    result = compare({"slow": of_speed(200), "fast": of_speed(400)}, seeds=2)
    assert (result.verdict.winner, result.verdict.by) == ("fast", "time")
    assert [each.key for each in result.differences] == ["networks.backend.topology.links"]
    assert "no price" in result._repr_html_()


def test_unlike_work_and_unlike_gpus_at_one_price_are_named():
    other = design(TRAINING | {"seq_len": 4096}).changed({"cluster.server": "dgx-h200"})
    assert {"different-work", "gpu-price"} <= set(rules(compare([design(TRAINING), other])))


def test_a_collective_among_fewer_gpus_is_other_work():
    compared = compare([design(), design().changed({"cluster.gpus": 64})])
    assert "different work" in compared.verdict.sentence
    assert "same work" not in compared.verdict.sentence
    (finding,) = compared.findings
    assert (finding.rule, "number of ranks" in finding.message) == ("different-work", True)


def test_a_time_that_hardly_differs_gets_no_explanation_and_no_absurd_price():
    dear = design(link={"delay": "10ns"})
    verdict = compare({"cheap": design(costing={"quotes": {"quantum-2": 1}}), "dear": dear}).verdict
    assert verdict.sentence.endswith("less and its time is within 0.1%.")
    assert all(each.usd < 100 * each.now_usd for each in verdict.break_even)


def test_a_workload_that_would_choose_otherwise_is_named_and_can_decide():
    local = {"workloads.local": {"kind": "collective", "gpus": 8, "sizes": ["1GiB"]}}
    designs = {name: each.changed(local) for name, each in full_and_thin(None).items()}
    both = compare(designs)
    assert (both.verdict.winner, [(f.rule, f.workload) for f in both.findings]) == (
        "full",
        [("split-verdict", "local")],
    )
    assert both.to_frame()[["design", "workload"]].to_numpy().tolist()[:2] == [["full", "w"], ["full", "local"]]
    assert compare(designs, "local").verdict.winner == "thin"


def test_only_what_differs_is_listed_and_as_one_would_write_it():
    other = design(
        switch={"base": "tomahawk-5", "latency": "600ns"},
        transport="roce",
        link={"delay": "1500ns"},
        topology={"kind": "clos", "rails": 1},
    ).changed({"workloads.w.sizes": ["1MiB", 12345]})
    assert {each.key: each.values for each in differences([design(), other]).values()} == {
        "networks.backend.switch": ["quantum-2", {"base": "tomahawk-5", "latency": "600 ns"}],
        "networks.backend.link.delay": [None, "1.5 us"],
        "networks.backend.transport": ["infiniband", "roce"],
        "workloads.w.sizes": [["1 GiB"], ["1 MiB", 12345]],
    }
    assert compare([design(), design()]).verdict.sentence.startswith("design #1 and design #2 tie")


def test_the_command_names_designs_after_their_files_and_lays_one_over_all():
    for folder, ratio in (("a", 1), ("b", 3)):
        Path(folder).mkdir()
        Path(folder, "net.yaml").write_text(f"networks: {{backend: {{topology: {{oversubscription: {ratio}}}}}}}")
    Path("work.yaml").write_text(json.dumps(SMALL))
    words = ["compare", "a/net.yaml", "b/net.yaml", "--with", "work.yaml", "--report", "r.html"]
    done = CliRunner().invoke(app, words, catch_exceptions=False)
    assert done.stdout.startswith("a/net and b/net compared")
    assert "a/net wins" in done.stdout
    assert max(map(len, done.stdout.splitlines())) <= 80
    assert Path("r.html").read_text().count('<div class="plot"') == 1


@pytest.mark.parametrize(
    ("designs", "options", "cause"),
    [
        ([SMALL, SMALL | {"costing": {"quotes": {"quantum2": 1}}}], {}, "Did you mean quantum-2"),
        (SMALL, {}, "keys of one design"),
        ({1: SMALL, "1": SMALL}, {}, "a name of its own"),
        ({" ": SMALL, "b": SMALL}, {}, "a name of its own"),
        ([SMALL], {}, "from 2 to 32 designs, not 1"),
        ([SMALL, SMALL], {"seeds": 0}, "seeds: must be from 1 to 100"),
        ({"a": SMALL, "b": SMALL}, {"workloads": "v"}, r"no workload 'v'.*\(in the design a\)"),
        ({"a": SMALL, "b": {"workloads": {"w": "flows"}}}, {}, r"cluster.*\(in the design b\)"),
    ],
)
def test_refusals(designs, options, cause):
    with pytest.raises(InputError, match=cause):
        compare(designs, **options)


def test_a_design_that_takes_samples_runs_its_later_hashes_on_flows(runner):
    def hashed(engine, seed=1):
        given = {"cluster": {"gpus": 32, "server": "bare"}, "networks": {"backend": {"switch": {"ports": 8}}}}
        work = {"w": {"kind": "collective", "op": "all_to_all", "sizes": "256MB"}}
        return load(given, {"workloads": work, "simulation": {"engine": engine, "seed": seed, "budget": 100_000}})

    sampled, on_flows = compare({"sampled": hashed("auto"), "on flows": hashed("flow")}, seeds=3).designs
    assert [each.design["simulation"]["engine"] for each in runner.requests].count("auto") == 1
    times_s, flows_s = np.array(sampled.spread["w"].times_s), np.array(on_flows.spread["w"].times_s)
    assert times_s[0] == sampled.workloads["w"]["time_s"] != flows_s[0]
    assert len(set(flows_s)) > 1
    assert times_s / times_s[0] == pytest.approx(flows_s / flows_s[0])
