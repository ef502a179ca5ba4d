"""Halls and their limits."""

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st
from support import cluster
from support.strategies import topologies

import railwright
from railwright.errors import InputError


def plan(design, halls, **more):
    return railwright.plan(railwright.load(design, {"cluster": {"halls": halls, **more}}))


HALLS = st.fixed_dictionaries(
    {"count": st.integers(3, 12)},
    optional={"power": st.integers(25, 120).map("{}kW".format), "cooling": st.just("60kW"), "racks": st.integers(1, 6)},
)


@settings(max_examples=25)
@given(topologies(), st.lists(HALLS, min_size=1, max_size=2))
def test_every_rack_is_in_a_hall_and_no_hall_is_over_a_limit(design, halls):
    try:
        planned = plan(design, halls, racks={"units": 16}).to_dict()
    except InputError as error:
        assert "do not fit into" in str(error)  # noqa: PT017
        reject()
    for hall in planned["halls"]:
        assert hall["racks"]["total"] <= (hall["rack_limit"] or 1e9)
        assert hall["power_w"] <= min(hall["power_limit_w"] or 1e9, hall["cooling_limit_w"] or 1e9) + 1e-6
    assert sum(hall["gpus"] for hall in planned["halls"]) == planned["gpus"]
    assert sum(hall["racks"]["total"] for hall in planned["halls"]) == planned["layout"]["racks"]["total"]
    assert sum(hall["power_w"] for hall in planned["halls"]) == pytest.approx(planned["layout"]["power_w"])


def test_a_hall_holds_whole_units_and_only_their_uplinks_leave_it():
    # A unit of 32 servers draws 326 kW, so a hall of 500 kW has power for one and a half.
    planned = plan(
        cluster(512, "dgx-h100", link={}), [{"name": "dc", "count": 2, "power": "500kW", "distance": "120m"}]
    )
    assert [(hall.name, hall.gpus) for hall in planned.halls] == [("dc0", 256), ("dc1", 256)]
    (links,) = planned.hall_links
    # Twice 120 m, with 4 m at the racks and a few along the rows, is bought as 300 m: past multimode's 50 m.
    assert (links.halls, links.links, links.media) == (("dc0", "dc1"), 256, {"dr-dsp": 256})
    assert (links.shortest_m, links.longest_m, links.delay_s) == (300, 300, pytest.approx(1.5e-6))
    assert planned.networks["backend"].longest_cable_m == 300


@pytest.mark.parametrize("networks", [{"storage": {}}, {"storage": {"switch": {"base": "generic", "ports": 16}}}])
@pytest.mark.parametrize("sites", [{}, {"sites": {"count": 2, "distance": "1km"}}])
def test_storage_opens_no_hall_before_its_servers_come(networks, sites):
    design = railwright.load(cluster(512, "dgx-h100"), {"networks": networks}).to_dict()
    planned = plan(design, [{"power": "800kW", "count": 6}], phases=[512, 2048], **sites)
    first, last = ([hall for hall in phase.halls if hall.racks["total"]] for phase in planned.phases)
    assert all(hall.gpus for hall in first)
    assert len(first) < len(last)
    assert first[0].racks["storage"]


def test_one_hall_that_holds_everything_changes_no_cable():
    design = cluster(200, "dgx-h100")
    assert plan(design, [{"power": "1MW", "count": 2}]).bom == railwright.plan(design).bom


def test_the_halls_that_a_refusal_asks_for_suffice():
    design = cluster(1024, "dgx-h100")
    with pytest.raises(InputError, match=r"cluster.halls: .* 2 halls with .* 800 kW. Add 2 halls like the last"):
        plan(design, [{"power": "500kW", "cooling": "400kW", "count": 2}])
    assert all(hall.gpus for hall in plan(design, [{"cooling": "400kW", "count": 4}]).halls)


def test_space_for_servers_that_are_not_planned_is_given_up_where_it_is_lacking():
    racks = railwright.plan(cluster(96, "dgx-h100")).to_dict()["layout"]["racks"]["total"]
    assert plan(cluster(96, "dgx-h100"), [{"racks": racks}]).halls[0].racks["total"] == racks


def test_two_halls_cannot_share_a_name():
    with pytest.raises(InputError, match=r"cluster.halls.1: two halls are named A1"):
        plan(cluster(8), [{"name": "a", "count": 2}, {"name": "A1"}])
