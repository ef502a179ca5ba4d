import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from support.studying import run_taking, searches_in_process  # noqa: F401
from typer.testing import CliRunner

import railwright
from railwright.cli import app
from railwright.run.workload import fabric_of, no_progress, run_workloads
from railwright.studies.recommending.networks.candidate import BackendSwapper, Candidate, Shape
from railwright.studies.recommending.networks.description import is_file_name
from railwright.studies.recommending.networks.limits import Limits
from railwright.studies.recommending.networks.price_floor import PriceFloor
from railwright.studies.recommending.networks.space import Space
from railwright.studies.runs.worker import execute
from railwright.workloads.training.layout_space import TrainingLayouts

SMALL = {"base": "tomahawk-5", "ports": 4, "port_speed": "800G"}
EXCHANGE = {
    "cluster": {"gpus": 32, "server": {"base": "dgx-h100", "nic_options": None, "slot_bandwidth": None}},
    "parts": {"switch": {"small": SMALL | {"price_usd": 3000}, "dear": SMALL | {"price_usd": 9000}}},
    "workloads": {"w": {"kind": "collective", "op": "all_to_all", "sizes": "256MB"}},
    "simulation": {"engine": "flow"},
}
FEW = "clos,1:1,3:1,200G,400G,dsp,small,dear,uet"
TINY = {"layers": 2, "hidden": 2048, "heads": 16, "kv_heads": 4, "ffn": 8192, "vocab": 32000}
TRAINING = {
    "cluster": {"gpus": 4, "server": {"base": "dgx-h100", "gpu": {"memory": "1.5GB"}}},
    "networks": {"backend": {"transport": "infiniband"}},
    "workloads": {"w": {"kind": "training", "model": TINY, "global_batch": 4, "seq_len": 2048}},
}


@pytest.fixture(scope="module")
def found():
    return railwright.recommend(EXCHANGE, only=FEW)


def kits(design, only=(), without=()):
    design = railwright.load(design)
    return design, list(
        Space(design, Limits.read(design, None, None, only, (), without), exhaustive=True).hardware_choices()
    )


def test_each_step_is_dearer_and_faster_and_the_shortcuts_lose_none(found):
    points = [(option.cost_usd, option.time_s) for option in found.frontier]
    assert len(points) >= 3
    assert all(a[0] < b[0] and a[1] > b[1] for a, b in pairwise(points))
    everything = railwright.recommend(EXCHANGE, only=FEW, exhaustive=True)
    assert [(option.cost_usd, option.time_s) for option in everything.frontier] == points
    assert found.to_dict()["counts"]["simulated"] < everything.to_dict()["counts"]["simulated"]


def test_under_a_budget_fewer_are_priced_and_the_frontier_is_that_of_all():
    racks = EXCHANGE | {"cluster": {"gpus": 144, "server": "gb200-nvl72"}}
    options = {"only": "infiniband,quantum-2,dsp,clos,200G,400G,1:1,3:1", "budget": "560k"}
    quick, everything = (railwright.recommend(racks, **options, exhaustive=each).to_dict() for each in (False, True))
    assert len(quick["frontier"]) >= 2
    assert quick["frontier"] == everything["frontier"]
    assert quick["counts"]["priced"] < everything["counts"]["priced"]
    assert everything["counts"]["within_limits"] < everything["counts"]["buildable"]


@pytest.mark.parametrize(
    "changes",
    [
        {"cluster.gpus": 96},
        {"cluster.phases": [128]},
        {"cluster.sites": {"count": 2, "distance": "1km"}},
        {"networks.backend.topology": {"kind": "clos", "dual_homed": True, "free_ports": 1}},
        {"networks.frontend": {}, "networks.storage": {}, "networks.management": {}},
        {"costing": {"nics_in_server": ["backend"], "quotes": {"small": 10}}},
    ],
)
def test_the_floor_of_a_price_is_the_switches_and_nics_of_the_bill(changes):
    design, (hardware, *_) = kits(railwright.load(EXCHANGE, set=changes).to_dict(), "uet,400G,dsp,small")
    swapper = BackendSwapper(design)
    full = swapper.design(Candidate(hardware, Shape("clos")))
    floor = PriceFloor(full, railwright.plan(full))
    for shape in (Shape("clos"), Shape("clos", 3, rails=1)):
        candidate = Candidate(hardware, shape)
        bom = railwright.plan(swapper.design(candidate)).bom
        boxes_usd = sum(
            each.cost_usd for each in bom if each.category in ("switch", "nic") and each.network != "management"
        )
        floor_usd = floor.usd(swapper.topology(candidate))
        if "cluster.phases" in changes:  # Only the NICs count.
            assert 0 < floor_usd < boxes_usd
        else:
            assert floor_usd == pytest.approx(boxes_usd)


def test_saved_designs_can_be_built_and_give_the_same_figures(found, tmp_path):
    paths = found.save_designs(tmp_path / "found")
    for path, option in zip(paths, [*found.frontier, found.best], strict=True):
        plan = railwright.plan(path)
        assert plan.cost_usd == option.cost_usd
        assert "error" not in [finding.severity for finding in plan.findings]
        assert railwright.simulate(path).workloads["w"].time_s == option.times_s[0]
    paths[0].write_text(edited := f"{paths[0].read_text()}# mine\n")
    found.save_designs(tmp_path / "found")
    assert [each.read_text() for each in (tmp_path / "found/.railwright-kept").iterdir()] == [edited]
    paths[0].write_text("mine")
    with pytest.raises(railwright.InputError, match="not a design that recommend wrote"):
        found.save_designs(tmp_path / "found")
    assert paths[0].read_text() == "mine"


def test_saved_designs_are_named_after_their_networks(found, tmp_path):
    *names, marked = (path.stem for path in found.save_designs(tmp_path))
    assert (names, marked) == ([option.name for option in found.frontier], "recommended")
    assert len(set(names)) == len(names)
    for option in found.frontier:
        assert is_file_name(option.name)
        assert option.name.startswith(f"{option.link_bps / 1e9:.0f}g-uet-")
        assert ("-3to1" in option.name) == (round(option.oversubscription) == 3)
    assert not is_file_name("400g-roce-mine")


def test_a_fault_in_a_table_ends_the_search_at_once(tmp_path):
    (tmp_path / "flows.csv").write_text("src,dst,size_bytes,start_s\n0,0,1000,0\n")
    with pytest.raises(railwright.InputError, match=r"flows\.csv:2: dst"):
        railwright.recommend(EXCHANGE | {"workloads": {"w": {"kind": "flows", "file": tmp_path / "flows.csv"}}})


def test_the_mark_follows_the_price_of_a_gpu_hour(found):
    lives_usd = {each.name: railwright.plan(each.design).to_dict()["ownership"]["total_usd"] for each in found.frontier}

    def money(option, gpu_hour_usd):
        network = lives_usd[option.name] / (4 * 8760)
        return (32 * gpu_hour_usd + network) * option.time_s / 3600

    def cheapest(gpu_hour_usd):
        return min(found.frontier, key=lambda option: money(option, gpu_hour_usd))

    assert found.best is cheapest(2.5)
    assert found.best.work.total_usd == pytest.approx(money(found.best, 2.5))
    low, high = found.to_dict()["holds_for_gpu_hour_usd"]
    assert cheapest(low * 1.01) is found.best is cheapest((high or 1e6) * 0.99)
    assert not low or cheapest(low * 0.99) is not found.best
    assert found.to_frame()["least_money"].sum() == 1


def test_the_command_gives_the_same_with_more_workers(found, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("d.yaml").write_text(json.dumps(EXCHANGE))
    words = ["recommend", "d.yaml", "--only", FEW, "--jobs=2", "--json", "--out=found", "--report=r.html"]
    document = json.loads(CliRunner().invoke(app, words, catch_exceptions=False).stdout)
    in_callers_words = {"run": None, "cannot_see": None}
    assert document | in_callers_words == found.to_dict() | in_callers_words
    assert Path("found/recommended.yaml").exists()
    assert "Time against cost" in Path("r.html").read_text()
    assert max(map(len, str(found).splitlines())) <= 80


def test_limits_hold_and_one_that_nothing_meets_is_explained():
    only = "rail_only,1:1,dsp,small,roce,200G,400G"
    slow, *_, fast = railwright.recommend(EXCHANGE, only=only).frontier
    within = railwright.recommend(EXCHANGE, only=only, power=fast.power_w - 1).frontier
    assert within
    assert max(option.power_w for option in within) < fast.power_w
    broke = railwright.recommend(EXCHANGE, only=only, budget="$10k")
    assert (broke.best, broke.findings[0].rule) == (None, "over-limits")
    assert f"${slow.cost_usd:,.0f}" in broke.findings[0].message
    assert "Raise `budget`" in str(broke)
    assert railwright.recommend(EXCHANGE, only="uet,connectx-7").findings[0].rule == "nothing-buildable"


def test_a_marked_design_that_is_oversubscribed_says_so():
    for ratio, rules in [("1:1", []), ("3:1", ["thin-network"])]:
        thin = railwright.recommend(EXCHANGE, only=f"clos,{ratio},dsp,small,uet,400G")
        assert [finding.rule for finding in thin.findings] == rules


def test_a_search_without_an_answer_ends_with_status_1_and_saves_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("d.yaml").write_text(json.dumps(EXCHANGE))
    words = ["recommend", "d.yaml", "--only=clos,1:1,dsp,small,uet,400G", "--budget=1k", "--out=found", "--json"]
    ended = CliRunner().invoke(app, words, catch_exceptions=False)
    assert (ended.exit_code, json.loads(ended.stdout)["frontier"], Path("found").exists()) == (1, [], False)


def test_what_is_not_tried_is_named_by_the_word_that_adds_it():
    design = railwright.load(EXCHANGE)

    def space(only=(), also=(), without=()):
        return Space(design, Limits.read(design, None, None, only, also, without))

    left_out = list(space().not_tried())
    assert left_out == ["torus", "800G", "cpo", "srd", "ttpoe", "tcp"]
    assert list(space(also=left_out).not_tried()) == ["srd", "ttpoe"]  # for which no NIC is sold
    assert set(space().hardware_choices()) < set(space(also=left_out).hardware_choices())
    assert list(space(only="roce,400G", without="cpo").not_tried()) == ["torus"]


def test_a_torus_competes_when_asked_for_and_its_saved_design_agrees():
    nic = {"nic": {"forwarder": {"base": "connectx-7", "links": 6, "price_usd": 100}}}
    given = EXCHANGE | {"parts": EXCHANGE["parts"] | nic}
    frontier = railwright.recommend(given, only="clos,1:1,dsp,dear,forwarder,roce,400G", also="torus").frontier
    assert [(option.topology, option.switch) for option in frontier] == [("torus", None), ("clos", "dear")]
    assert frontier[0].summary.startswith("6 × 66.6G roce")
    assert frontier[1].summary.startswith("400G roce (ecmp, 16 QPs), ")
    assert railwright.plan(frontier[0].design).cost_usd == frontier[0].cost_usd
    assert railwright.simulate(frontier[0].design).workloads["w"].time_s == frontier[0].times_s[0]


def test_a_dearer_box_with_the_same_ports_stays_only_for_a_merit_that_counts():
    parts = {"small": SMALL | {"price_usd": 1, "power": "90W"}, "frugal": SMALL | {"price_usd": 2, "power": "50W"}}
    design = railwright.load(EXCHANGE | {"parts": {"switch": parts}})
    for power, labels in [(None, {"small"}), ("1MW", {"small", "frugal"})]:
        space = Space(design, Limits.read(design, None, power, "small,frugal", (), ()))
        assert {hardware.switch.label for hardware in space.hardware_choices()} == labels


def test_a_step_that_seeds_could_explain_is_none(monkeypatch):
    # By oversubscription, the cheapest first. The third gets no third seed. The last wins after an unlucky first one.
    script = {3: [10] * 5, 7: [7, 11, 10, 10, 9], 1: [10.2, 10.1], 2: [10, 8, 8, 8, 8]}

    def scripted(request):
        if request.price:
            return execute(request)
        backend, seed = request.design["networks"]["backend"], request.design["simulation"]["seed"]
        is_candidate = backend["switch"]["base"] != "generic"  # and neither the design's own nor the lower bound
        return run_taking(w=script[backend["topology"]["oversubscription"]][seed - 1] if is_candidate else 1)

    monkeypatch.setattr("support.studying.execute", scripted)
    changes = {
        "cluster.server": {"gpus": 1, "nics": 1},
        "parts.switch.small.ports": 8,
        "workloads.w.placement": "random",
    }
    found = railwright.recommend(railwright.load(EXCHANGE, set=changes), only="clos,400G,dsp,small,uet")
    assert [option.times_s for option in found.frontier] == [script[3], script[2]]


def test_each_hardware_choice_has_a_nic_that_can_do_it_and_other_networks_keep_theirs():
    design, tried = kits(EXCHANGE | {"networks": {"frontend": {}}}, "400G,800G,dsp,tomahawk-5,quantum-x800,jericho3")
    assert {hardware.nic.label for hardware in tried if hardware.transport.kind == "uet"} == {
        "pollara-400",
        "thor-ultra",
    }
    at_800 = [hardware for hardware in tried if hardware.nic_bps == 800e9 and hardware.transport.kind == "roce"]
    assert {(hardware.nic.label, hardware.planes) for hardware in at_800} == {("thor-ultra", 1)}
    _, nvidia = kits(EXCHANGE, "800G,roce,dsp,tomahawk-5,connectx-8")
    assert {hardware.planes for hardware in nvidia} == {2}
    for hardware in tried:
        refitted = BackendSwapper(design).design(Candidate(hardware, Shape("clos")))
        plan = railwright.plan(refitted)
        assert not [finding for finding in plan.findings if finding.rule.endswith("-unable")]
        assert ("frontend", "connectx-7") in [(line.network, line.part) for line in plan.bom]


@pytest.mark.parametrize(
    ("switch", "quotes", "speeds"),
    [
        ({"base": "tomahawk-5"}, {"tomahawk-5": 20000}, {100e9, 200e9, 400e9}),
        ({"base": "tomahawk-5", "price_usd": 20000}, {}, {100e9, 200e9, 400e9}),
        ({"base": "tomahawk-5", "name": "Acme"}, {"acme": 20000}, {100e9, 200e9, 400e9}),
        ({"base": "generic", "price_usd": 20000}, {}, {400e9}),
    ],
)
def test_a_quote_stays_with_its_box_whatever_else_changes(switch, quotes, speeds):
    costing = {"quotes": quotes, "part_numbers": dict.fromkeys(quotes, "X-1")}
    given = EXCHANGE | {"networks": {"backend": {"switch": switch}}, "costing": costing}
    label = switch.get("name", switch["base"])
    design, tried = kits(given, f"uet,dsp,qfx5240,{label}")
    assert {hardware.link_bps for hardware in tried if hardware.switch.label == label} == speeds
    for hardware in tried:
        line = railwright.plan(BackendSwapper(design).design(Candidate(hardware, Shape("clos"))).to_dict()).bom[0]
        assert (line.unit_cost_usd, line.price_basis) == (
            (20000, "quote") if line.part == label else (45000, "estimate")
        )


def test_a_price_that_equals_the_catalogs_is_still_a_quote_and_is_not_scaled():
    backend = {"switch": {"base": "generic", "price_usd": 20000}, "link": {"speed": "100G"}}
    design = railwright.load({"cluster": {"gpus": 16}, "networks": {"backend": backend}})
    assert [railwright.plan(each).bom[0].unit_cost_usd for each in (design, design.to_dict())] == [20000] * 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"budget": "2,5M"}, "budget: expected US dollars"),
        ({"budget": 0}, "budget: expected US dollars"),
        ({"power": "80 kWh"}, "power: .*not a unit of power"),
        ({"only": "tomahawk5"}, "only: .*Did you mean tomahawk-5"),
        ({"layout": True, "budget": 1}, "budget: is for choosing a network"),
        ({"layout": True}, "one workload of kind training"),
        ({"workloads": "x"}, "no workload 'x'"),
    ],
)
def test_bad_limits_are_refused(options, message):
    with pytest.raises(railwright.InputError, match=message):
        railwright.recommend(EXCHANGE, **options)


def test_limits_are_read_as_people_write_them():
    design = railwright.load(EXCHANGE)
    for budget, power in [("$2,500,000", "1.5MW"), ("2.5m", "1500 kW"), (2.5e6, 1.5e6), ("2500K", "1500000")]:
        limits = Limits.read(design, budget, power, ["Rail-Only, NDR", "3:1"], (), "")
        assert (limits.budget_usd, limits.power_w) == (2.5e6, 1.5e6)
    for budget in (1e6 / 3, np.float32(1e6), np.int64(7)):
        assert Limits.read(design, budget, None, (), (), ()).budget_usd == budget
    assert limits.only == {"topology": ["rail_only"], "speed": [400e9], "oversubscription": [3]}


def test_the_best_layout_fits_and_is_as_fast_as_any(tmp_path):
    laid = railwright.recommend(TRAINING, layout=True)
    assert laid.findings[0].rule == "gpu-memory"
    (path,) = laid.save_designs(tmp_path)
    result = railwright.simulate(path).workloads["w"]
    assert (result.fits, result.step_s, result.global_batch) == (True, laid.best.time_s, 4)
    assert laid.best.memory_bytes == result.memory_bytes
    assert railwright.load(laid.best.design) == railwright.load(path)
    everything = railwright.recommend(TRAINING, layout=True, exhaustive=True)
    assert laid.best.time_s == everything.best.time_s
    assert len(laid.to_frame()) < len(everything.layouts)
    assert "Memory against time" in laid._repr_html_()


def test_a_best_layout_that_barely_fits_is_warned_of():
    def search(memory_bytes):
        laid = railwright.recommend(
            railwright.load(TRAINING, set={"cluster.server.gpu.memory": memory_bytes}), layout=True
        )
        return laid.best.memory_bytes["total"], "tight-memory" in [finding.rule for finding in laid.findings]

    needed_bytes, warned = search(80 * 10**9)
    assert not warned
    assert search(needed_bytes + 10**6) == (needed_bytes, True)


def test_no_layout_beats_the_bound_by_which_it_would_be_skipped():
    slow = {"cluster.server": {"gpus": 2, "nics": 2}, "networks.backend.link.speed": "25G"}
    design = railwright.load(TRAINING, set=slow | {"workloads.w.model": {"experts": 4, "top_k": 2}})
    layouts = TrainingLayouts(design.workloads["w"], fabric_of(design), np.arange(4), 1)
    variants = [each for split in layouts.splits() for each in layouts.candidates(split, False)[:3]]
    shares = []
    for variant in variants:
        changed = design.changed({f"workloads.w.{key}": value for key, value in variant.settings.items()})
        shares.append(variant.least_s / run_workloads(changed, fabric_of(changed), ["w"], no_progress)["w"].time_s)
    assert 0.6 < max(shares) <= 1


def test_a_job_that_fits_in_no_layout_is_told_how_far_off_it_is():
    laid = railwright.recommend(railwright.load(TRAINING, set=["cluster.server.gpu.memory=100MB"]), layout=True)
    assert laid.best is None
    assert "a GPU has 100 MB" in str(laid)


def test_a_sampled_finalist_has_its_first_seed_on_auto_and_a_time_for_each():
    flows = {"kind": "flows", "pattern": "permutation", "size": "20MB"}
    design = EXCHANGE | {"workloads": {"w": flows}, "simulation": {"engine": "auto", "budget": 100_000}}
    best = railwright.recommend(design, only="clos,3:1,400G,dsp,small,uet", seeds=3).best
    again = railwright.simulate(best.design).workloads["w"]
    assert (again.engine, len(best.times_s)) == ("hybrid", 3)
    assert best.times_s[0] == pytest.approx(again.time_s)


def test_finalists_have_the_figures_of_the_auto_engine():
    incast = {"kind": "flows", "pattern": "incast", "size": "200kB"}
    design = EXCHANGE | {"workloads": {"w": incast}, "simulation": {"engine": "auto"}}
    found = railwright.recommend(design, only="clos,1:1,400G,dsp,small,dear,uet", seeds=2)
    assert found.frontier
    for option in found.frontier:
        again = railwright.simulate(option.design).to_dict()["workloads"]["w"]
        assert option.workloads["w"]["engine"] == again["engine"] == "packet"
        assert option.workloads["w"]["time_s"] == again["time_s"]
