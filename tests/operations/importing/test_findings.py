import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.cablings import imported, items, rail_optimised

import railwright

HEALTHY = rail_optimised()


def changed(rows, *changes):
    """Each change is the first two cells of a row, and its last three or None."""
    new = dict(changes)
    return [(*row[:2], *new.get(row[:2], row[2:])) for row in rows if new.get(row[:2], row)]


def test_a_healthy_fabric_has_servers_rails_and_no_findings(tmp_path):
    result = imported(tmp_path, HEALTHY)
    assert (result.switches, result.adapters, result.links, result.servers, result.rails) == (6, 16, 32, 8, 2)
    assert not result.findings


@settings(max_examples=25)
@given(gone=st.sets(st.integers(0, 7 * 6 - 1), max_size=8))
def test_every_missing_uplink_is_counted(tmp_path_factory, gone):
    rows = rail_optimised(units=8, servers=4, spines=3)  # With fewer servers, a leaf could pass for a small one.
    first = 8 * 4 * 2
    kept = [row for at, row in enumerate(rows) if at - first not in gone]
    if any(all(leaf * 6 + link in gone for link in range(6)) for leaf in range(7)):
        return  # That leaf is cut off.
    found = [each.message for each in imported(tmp_path_factory.mktemp("s"), kept).findings if "uplinks" in each.rule]
    expected = [f"By symmetry, {len(gone)} of 96"] if gone else []
    assert [message.split(" leaf uplinks")[0] for message in found] == expected


def test_pods_are_compared_separately_though_a_stray_cable_joins_them(tmp_path):
    rows = [(f"h{leaf}-{host}:nic", "", f"leaf{leaf}", "", 400) for leaf in range(8) for host in range(2)]
    rows += [(f"leaf{leaf}", "", f"spine{spine}", "", 400) for leaf in range(4) for spine in range(4)]
    rows += [(f"leaf{leaf}", "", f"spine{spine}", "", 400) for leaf in range(4, 8) for spine in range(4, 6)]
    rows += [(f"spine{spine}", "", "core", "", 400) for spine in range(6)]
    assert not imported(tmp_path, [*rows, ("leaf0", "", "spine5", "", 400)]).findings
    assert items(imported(tmp_path, rows[:16] + rows[17:]))["missing-uplinks"] == [
        "leaf0 has 3 of 4, lacking 1 to spine0"
    ]


def test_uplinks_that_take_turns_are_not_missing(tmp_path):
    rows = [(f"h{leaf}", "", f"leaf{leaf}", "", 400) for leaf in range(3)]
    rows += [(f"leaf{link // 5}", "", f"spine{link % 3}", "", 400) for link in range(15)]
    assert not imported(tmp_path, rows).findings


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            changed(HEALTHY, (("leaf1", "swp33"), ("spine0", "swp3", 200))),
            {"slow-link": ["leaf1 port swp33 – spine0 port swp3 at 200G, not 400G"]},
        ),
        ([*HEALTHY, ("leaf0", "swp20", "leaf0", "swp21", 400)], {"loop": ["leaf0 port swp20 – leaf0 port swp21"]}),
        (
            [*HEALTHY, ("leaf0", "swp20", "leaf1", "swp21", 400)],
            {"sideways-link": ["leaf0 port swp20 – leaf1 port swp21"]},
        ),
        ([*HEALTHY, ("ufm", "mlx5_1", "spine1", "swp20", 400)], {"host-on-spine": ["ufm:mlx5_1 – spine1 port swp20"]}),
        ([*HEALTHY, ("ufm", "mlx5_1", "leaf0", "swp20", 400)], {}),
        (
            changed(
                HEALTHY, (("gpu1", "mlx5_0"), ("leaf1", "swp2", 400)), (("gpu1", "mlx5_1"), ("leaf0", "swp2", 400))
            ),
            {
                "wrong-rail": [
                    "gpu1:mlx5_0 of rail 0 is on leaf1, a leaf of rail 1",
                    "gpu1:mlx5_1 of rail 1 is on leaf0, a leaf of rail 0",
                ]
            },
        ),
        (changed(HEALTHY, (("gpu5", "mlx5_0"), None)), {"incomplete-server": ["gpu5 has 1, lacking rail 0"]}),
        (
            [row for row in rail_optimised(units=3) if "leaf5" not in row],
            {
                "missing-leaf": ["none of the 4 servers on leaf4 has rail 1"],
                "incomplete-server": [f"gpu{server} has 1, lacking rail 1" for server in range(8, 12)],
            },
        ),
        ([*HEALTHY, ("lab", "ib0", "leaf9", "swp1", 400)], {"cut-off": ["leaf9", "lab:ib0"]}),
    ],
)
def test_a_fault_gives_its_finding_alone_and_the_design_still_simulates(tmp_path, rows, expected):
    assert items(imported(tmp_path, rows, out=tmp_path / "twin")) == expected
    assert railwright.simulate(tmp_path / "twin/design.yaml").workloads["allreduce"].time_s > 0


def test_a_rack_on_one_leaf_has_no_wrong_rail(tmp_path):
    rows = [(f"gpu{server}", f"ib{nic}", f"tor{server // 3}", "", 400) for server in range(6) for nic in range(4)]
    assert not imported(tmp_path, rows + [("tor0", "", "tor1", "", 400)] * 2).findings


def test_a_leaf_for_managers_may_have_few_uplinks(tmp_path):
    rows = [("ufm", "ib0", "leaf9", "swp1", 400), ("leaf9", "swp33", "spine0", "swp60", 400)]
    assert not imported(tmp_path, HEALTHY + rows).findings


def test_a_ninth_adapter_is_no_rail(tmp_path):
    frontend = [(f"gpu{server}", "eno1", "front-sw", f"swp{server}", 400) for server in range(8)]
    result = imported(tmp_path, rail_optimised(rails=8) + frontend)
    assert (result.rails, result.gpus, list(items(result))) == (8, 64, ["cut-off"])
