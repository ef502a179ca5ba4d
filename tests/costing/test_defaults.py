"""What a design gets when it names little more than its parts."""

import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import railwright
from railwright.catalog import Nic, Server, Switch
from railwright.costing.procurement import procure
from railwright.planning.errors import design_errors
from railwright.run.workload import fabric_of

SERVERS = ["dgx-a100", "dgx-h100", "dgx-b200", "dgx-b300", "gb200-nvl72", "gb300-nvl72", "mi300x", "mi355x"]
SPINES_ONLY = {switch.spine.base for switch in map(Switch.named, Switch.names()) if switch.spine}
LEAVES = [name for name in Switch.names() if name not in {*SPINES_ONLY, "sn2201"}]


def design(gpus, server="dgx-h100", **backend):
    return {"cluster": {"gpus": gpus, "server": server}, "networks": {"backend": backend}}


@settings(max_examples=60)
@given(st.sampled_from(SERVERS), st.sampled_from(LEAVES), st.integers(1, 1500), st.booleans(), st.data())
def test_no_default_is_an_error(server, switch, gpus, has_others, data):
    nic = data.draw(st.sampled_from(Server.named(server).nic_options or [Server.named(server).nic.base]))
    assume(Switch.named(switch).protocol != "infiniband" or Nic.named(nic).offloads("infiniband"))
    others = {"networks": {"frontend": {}, "storage": {}}} if has_others else {}
    loaded = railwright.load(design(gpus, {"base": server, "nic": nic}, switch=switch), others)
    assert design_errors(loaded, fabric_of(loaded)) == []


@pytest.mark.parametrize(
    ("backend", "planes", "link_bps", "transport"),
    [
        ({"switch": "spectrum-4"}, 2, 400e9, "roce"),
        ({"switch": "spectrum-4", "topology": {"planes": 1}}, 1, 400e9, "roce"),
        ({"switch": "spectrum-4", "topology": {"dual_homed": True}}, 1, 400e9, "roce"),
        ({"switch": "spectrum-4", "link": {"speed": "200G"}}, 1, 200e9, "roce"),
        ({"switch": "quantum-x800"}, 1, 800e9, "infiniband"),
    ],
)
def test_a_connectx_8_runs_ethernet_as_two_links(backend, planes, link_bps, transport):
    loaded = railwright.load(design(16, "dgx-b300", **backend))
    network = railwright.plan(loaded).networks["backend"]
    assert (network.planes, network.link_bps, network.transport) == (planes, link_bps, transport)
    assert railwright.load(loaded.to_dict()) == loaded


@settings(max_examples=25)
@given(
    st.sampled_from(SERVERS),
    st.sampled_from(["generic", "tomahawk-5", "spectrum-4", "jericho3"]),
    st.sampled_from(
        [{}, {"rails": 1}, {"kind": "dragonfly_plus"}, {"kind": "rail_only"}]
        + [{"oversubscription": ratio} for ratio in (2, 3)]
    ),
    st.integers(1, 200),
    st.integers(1, 12),
)
def test_fewer_gpus_on_the_same_switches_never_cost_more(server, switch, topology, servers, added):
    fewer, more = (
        railwright.plan(design(8 * count, server, switch=switch, topology=topology))
        for count in (servers, servers + added)
    )
    assume(fewer.networks["backend"].switches == more.networks["backend"].switches)
    assert fewer.cost_usd <= more.cost_usd


def cost_usd(given):
    loaded = railwright.load(given)
    bought = procure(fabric_of(loaded), loaded.networks, loaded.parts, loaded.costing)
    return sum(item.installed * item.price.usd for item in bought.items["backend"])


@settings(max_examples=15)
@given(st.sampled_from(["generic", "tomahawk-5", "quantum-2"]), st.sampled_from([2, 3, 4]), st.integers(1, 256))
def test_oversubscription_never_adds_to_the_cost(switch, ratio, servers):
    full, thin = (cost_usd(design(8 * servers, switch=switch, topology={"oversubscription": r})) for r in (1, ratio))
    assert thin <= full


@pytest.mark.parametrize(
    ("gpus", "topology", "leaves", "spines"),
    [
        (1024, {"oversubscription": 2}, 32, 8),  # 32 leaves of 16 uplinks fill 8 spines.
        (1024, {"oversubscription": 2, "uplinks": 21}, 32, 21),
        (992, {"oversubscription": 2}, 32, 8),  # 24 leaves would do, but under 21 spines.
        (1344, {"oversubscription": 2}, 32, 21),  # Only 21 uplinks allow 42 servers a leaf.
        (256, {"oversubscription": 4}, 8, 2),  # 8 uplinks would all end on one spine.
    ],
)
def test_uplinks_are_rounded_down_where_that_saves_switches(gpus, topology, leaves, spines):
    network = railwright.plan(design(gpus, topology=topology)).networks["backend"]
    assert (network.switches["leaf"], network.switches["spine"]) == (leaves, spines)
    assert network.oversubscription <= topology["oversubscription"]


@settings(max_examples=6)
@given(
    st.sampled_from([("dgx-h100", 256), ("mi300x", 256), ("gb200-nvl72", 128)]),
    st.sampled_from(["generic", "quantum-2"]),
    st.sampled_from([{}, {"copper": "passive"}, {"optics": "lpo"}]),
    st.integers(2049, 4000),
)
def test_no_size_of_pod_is_clearly_cheaper_than_the_default(server_and_unit, switch, link, gpus):
    server, unit = server_and_unit
    default, *in_pods = (
        cost_usd(design(gpus, server, switch=switch, link=link, topology={"pod_gpus": pod}))
        for pod in (None, *range(unit, 1025, unit))
    )
    assert default <= 1.01 * min(in_pods)


@settings(max_examples=8)
@given(st.sampled_from(["generic", "quantum-2"]), st.sampled_from([{}, {"rails": 4}]), st.integers(8, 16))
def test_opening_a_unit_of_leaves_saves_no_more_than_the_ends_of_rows_can(switch, topology, units):
    full, beyond = (cost_usd(design(256 * units + more, switch=switch, topology=topology)) for more in (0, 8))
    assert full <= 1.02 * beyond


def test_a_server_beyond_three_full_pods_costs_more():
    assert cost_usd(design(3072, switch="quantum-2")) < cost_usd(design(3080, switch="quantum-2"))


def pod_gpus(*more, **backend):
    plan = railwright.plan(railwright.load(design(3072, switch="quantum-2", **backend), *more))
    return plan.networks["backend"].pod_gpus


def test_pods_are_small_only_where_that_saves_money():
    assert pod_gpus() == 256
    assert pod_gpus(link={"copper": "none"}) == pod_gpus(link={"medium": "800g-dr"}) == 1024


def test_a_quote_does_not_change_the_pods():
    assert pod_gpus({"costing": {"quotes": {"800g-sr": 1, "quantum-2": 1e6}}}) == pod_gpus()


@pytest.mark.parametrize(
    ("gpus", "server", "topology"),
    [(3080, "dgx-h100", {}), (2448, "gb200-nvl72", {"rails": 1}), (8640, "gb200-nvl72", {"kind": "rail_only"})],
)
def test_the_planned_size_of_pod_can_be_pinned(gpus, server, topology):
    plan = railwright.plan(design(gpus, server, topology=topology))
    pinned = topology | {"pod_gpus": plan.networks["backend"].pod_gpus}
    assert pinned["pod_gpus"]
    assert railwright.plan(design(gpus, server, topology=pinned)).bom == plan.bom


def four_tiers(**topology):
    given = design(1100, switch={"base": "generic", "ports": 16}, topology={"pod_gpus": 64, **topology})
    return railwright.plan(given)


def test_the_groups_of_four_tiers_can_be_pinned():
    plan = four_tiers()
    assert four_tiers(group_pods=plan.networks["backend"].group_pods).bom == plan.bom
    # 18 pods of 8 spines, with 8 uplinks each. A group of 8 pods takes 64 cores, and one of 2 takes 16.
    assert [four_tiers(group_pods=pods).networks["backend"].switches["core"] for pods in (8, 2)] == [3 * 64, 9 * 16]
    with pytest.raises(railwright.InputError, match="group_pods: a core has 8 ports for pods"):
        four_tiers(group_pods=9)


def test_groups_are_an_unused_setting_below_four_tiers():
    findings = railwright.plan(design(512, topology={"group_pods": 2})).findings
    assert [each for each in findings if each.rule == "unused-setting" and "group_pods" in each.message]


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (design(9216, "gb300-nvl72", switch="spectrum-4"), "4 planes of 200G links"),
        (design(4096, switch="arista-7388x5"), "tomahawk-5 switches"),
    ],
)
def test_the_saving_of_a_tier_is_what_planning_it_gives(given, words):
    plan = railwright.plan(given)
    (finding,) = (each for each in plan.findings if each.rule == "tier-saving" and words in each.message)
    flatter = railwright.plan(railwright.load(given, set=dict(re.findall(r"(networks\S+): ([\w-]+)", finding.fix))))
    assert flatter.networks["backend"].tiers == plan.networks["backend"].tiers - 1
    saving_usd = float(re.search(r"about \$([\d.]+) M", finding.message)[1]) * 1e6
    assert saving_usd == pytest.approx(plan.cost_usd - flatter.cost_usd, rel=0.1)
    assert not [each for each in flatter.findings if each.severity == "error"]
