import csv
from collections import defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import custom, leaf_spine
from support.strategies import topologies

import railwright
from railwright.catalog import Medium
from railwright.errors import InputError
from railwright.files.folder import write_files


def exported(plan, target, folder):
    (path,) = plan.export(target, folder)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@settings(max_examples=40)
@given(design=topologies(), split=st.sampled_from([1, 2]))
def test_the_cable_list_can_be_plugged_in_with_what_the_bill_buys(tmp_path_factory, design, split):
    switch = design["networks"]["backend"].get("switch", {"ports": 0})
    if switch["ports"]:
        switch["ports_per_cage"] = split
    plan = railwright.plan(design)
    rows, cages = exported(plan, "cables", tmp_path_factory.mktemp("out")), defaultdict(set)
    ends = [(row[end].partition(":")[0], row[f"{end}_port"], row[f"{end}_part"]) for row in rows for end in "ab"]
    assert len({end[:2] for end in ends}) == 2 * plan.networks["backend"].links
    for device, port, part in ends:
        cages[device, int(port.partition("p")[0])].add(part)
    assert all(len(parts) == 1 for parts in cages.values())
    assert all(cage <= switch["ports"] // split for name, cage in cages if not name.startswith(("server", "target")))
    assert all(float(row["length_m"]) <= Medium.named(row["a_part"]).reach for row in rows)
    optical = sum(not Medium.named(part).is_copper for (part,) in cages.values())
    assert optical == plan.networks["backend"].transceivers


def test_the_cable_list_reads_back_as_the_same_fabric(tmp_path):
    cluster = {"cluster": {"gpus": 256}}
    plan = railwright.plan(cluster)
    (path,) = plan.export("cables", tmp_path)
    topology = {"kind": "custom", "links": path, "hosts": "server*"}
    again = railwright.plan(cluster | {"networks": {"backend": {"topology": topology}}})
    for key in ("links", "bisection_bps", "latency_s", "diameter", "switches"):
        assert getattr(again.networks["backend"], key) == getattr(plan.networks["backend"], key)


def test_the_bill_adds_up_and_names_stay_text(tmp_path):
    plan = railwright.plan({"cluster": {"gpus": 64}, "networks": {"backend": {"switch": {"name": "=1+1"}}}})
    rows = exported(plan, "bom", tmp_path)
    assert rows[0]["part"] == "'=1+1"
    assert sum(float(row["cost_usd"]) for row in rows) == pytest.approx(plan.cost_usd)


def test_an_export_never_replaces_an_input(tmp_path):
    design = custom(tmp_path, leaf_spine(2, 1, 2))
    design["networks"]["backend"]["topology"]["links"] = (tmp_path / "links.csv").rename(tmp_path / "cables.csv")
    with pytest.raises(InputError, match="is an input"):
        railwright.plan(design).export("cables", tmp_path)


@pytest.mark.parametrize("folder", ["", "new/deeper"])
def test_a_failed_export_leaves_the_old_folder_whole(tmp_path, folder):
    def disk_fills():
        yield "half"
        raise OSError(28, "No space left on device")

    (tmp_path / "one").write_text("old")
    with pytest.raises(InputError, match="No space left"):
        write_files(tmp_path / folder, {"one": ["new"], "two": disk_fills()}, "bom")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"one": "old"}
