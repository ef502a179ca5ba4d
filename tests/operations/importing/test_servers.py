import csv

from support.cablings import imported, items, rail_optimised

import railwright
from railwright.operations.importing.run import ImportRequest, import_files


def racks(folder, trays, unnamed=()):
    """As `ibnetdiscover -p` lists racks of four-NIC trays, with a leaf for each rack and rail."""
    lines = []

    def link(kind, guid, port, name, switch, switch_port):
        ends = (f"{kind} 1 {port} 0x{guid:x}", name), (f"SW 1 {switch_port} 0x{switch:x}", f"leaf{switch}")
        lines.extend(f"{a} 4x NDR - {b} ( '{one}' - '{other}' )" for (a, one), (b, other) in (ends, ends[::-1]))

    for rack, count in enumerate(trays):
        for rail in range(4):
            leaf = 1 + 4 * rack + rail
            link("SW", 999, leaf, "top", leaf, 40)
            for tray in range(count):
                name = "MT4129 ConnectX7 Mellanox" if (rack, tray) in unnamed else f"t{tray}-r{rack} mlx5_{rail}"
                link("CA", 4096 * leaf + 16 * tray, 1, name, leaf, tray + 1)
    (folder / "ports.txt").write_text("\n".join(lines))
    return import_files(ImportRequest([folder / "ports.txt"], folder / "twin"))


def ranked(folder):
    with (folder / "twin/servers.csv").open(encoding="utf-8-sig") as file:
        return list(dict.fromkeys(row["server"] for row in csv.DictReader(file) if row["server"]))


def test_unnamed_adapters_on_one_port_of_each_leaf_are_a_server_of_that_rack(tmp_path):
    result = racks(tmp_path, [18, 18], unnamed={(0, 4), (0, 9)})
    assert (result.gpus, len(items(result)["unnamed-adapters"])) == (144, 8)
    assert ranked(tmp_path)[16:19] == ["unnamed-leaf1-5", "unnamed-leaf1-10", "t0-r1"]
    assert railwright.load(tmp_path / "twin/design.yaml").cluster.server.domain == 72


def test_racks_that_are_not_whole_give_equal_domains_that_each_lie_in_one_rack(tmp_path):
    # 3 × 16 trays are more than 2 × 17, 1 × 18 or 4 × 5.
    assert racks(tmp_path, [18, 5, 16, 17]).servers == 48
    assert ranked(tmp_path) == [f"t{tray}-r{rack}" for rack in (0, 2, 3) for tray in range(16)]
    assert railwright.load(tmp_path / "twin/design.yaml").cluster.server.domain == 64


def test_a_twin_with_idle_adapters_exports(tmp_path):
    imported(tmp_path, rail_optimised()[1:], out=tmp_path / "twin")
    plan = railwright.plan(tmp_path / "twin/design.yaml")
    for target in ("sonic", "nic", "burn-in"):
        assert plan.export(target, tmp_path / target)
    assert "gpu0:mlx5_1" in plan.export("cables", tmp_path / "cables")[0].read_text()
    assert "gpu[1-3]" in plan.export("slurm", tmp_path / "slurm")[0].read_text()


def test_a_series_of_slower_hosts_is_no_fault_but_one_slower_than_its_series_is(tmp_path):
    stores = [(f"storage{n}", "mlx5_0", f"leaf{n}", "swp20", 100 if n else 50) for n in range(4)]
    found = items(imported(tmp_path, rail_optimised() + stores))
    assert found["slow-link"] == ["storage0:mlx5_0 – leaf0 port swp20 at 50G, not 100G"]


def test_a_leaf_for_a_few_managers_may_have_few_uplinks(tmp_path):
    managers = [(f"host{n}", "mlx5_0", "leaf9", f"swp{n + 1}", 400) for n in range(5)]
    uplinks = [("leaf9", f"swp{40 + n}", "spine0", f"swp{60 + n}", 400) for n in range(2)]
    assert "missing-uplinks" not in items(imported(tmp_path, rail_optimised(servers=16, bundle=8) + managers + uplinks))
