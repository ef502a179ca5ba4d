"""Total cost, trunks, part numbers and the workbook."""

import csv
from collections import Counter, defaultdict

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ON_FLOWS

import railwright

UPKEEP = {"support": 0.1, "switch_licence_usd": 1000, "adapter_licence_usd": 20, "repair_usd": 100}
QUOTES = {"tomahawk-5": 20_000, "quantum-2": 30_000, "connectx-7": 1000, "800g-sr": 500}


def design(gpus=512, costing=None, cluster=None, **backend):
    backend = {"switch": "tomahawk-5", "link": {"copper": "none"}} | backend
    return {
        "cluster": {"gpus": gpus, "server": "dgx-h100"} | (cluster or {}),
        "networks": {"backend": backend},
        "costing": costing or {},
    }


def bought(plan):
    counts = Counter()
    for line in plan.bom:
        counts[line.part] += line.quantity
    return counts


def cable_rows(plan, folder, name="cables.csv"):
    plan.export("cables", folder)
    with (folder / name).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("switch", "switches_usd", "licences_usd"),
    [("tomahawk-5", 12 * 20_000, 12 * 1000), ("quantum-2", 24 * 30_000, 512 * 20)],
)
def test_the_total_cost_by_hand(switch, switches_usd, licences_usd):
    costing = {"years": 5, "quotes": QUOTES, "upkeep": UPKEEP, "spares": 0.01}
    plan = railwright.plan(design(costing=costing, switch=switch) | {"reliability": {"optic_mtbf": "36500d"}})
    life = plan.to_dict()["ownership"]
    # 256 modules in the servers, 256 facing them, and 512 between the switches, of which 5% fail and 11 are spare.
    assert life["failed_optics"] == pytest.approx(51.2)
    parts = {
        "purchase_usd": plan.cost_usd,
        "support_usd": 5 * 0.1 * (switches_usd + 512 * 1000),
        "licences_usd": 5 * licences_usd,
        "energy_usd": 5 * 8760 * plan.power_w / 1000 * 1.3 * 0.1,
        "failed_optics_usd": 51.2 * 100 + (51.2 - 11) * 500,
    }
    assert {key: life[key] for key in parts} == pytest.approx(parts)
    assert life["total_range_usd"][0] < life["total_usd"] == pytest.approx(sum(parts.values()))


def test_nics_that_come_with_the_server_are_left_out():
    whole, without = (
        railwright.plan(design(costing={"quotes": QUOTES, "nics_in_server": names})) for names in ([], "backend")
    )
    assert whole.cost_usd - without.cost_usd == pytest.approx(512 * 1000)
    assert "connectx-7" not in bought(without)


def test_a_cables_quote_and_part_number_are_for_one_length_and_fibre():
    numbers = {"Tomahawk-5": 4711, "fibre": "any", "fibre 10m": "either", "Fibre, 10 m, for SR": "multimode"}
    quotes = {"fibre": 50, "fibre 10m for sr": 70, "fibre 10m for dr": 90}
    plan = railwright.plan(design(costing={"part_numbers": numbers, "quotes": quotes}, topology={"rails": 1}))
    fibres = {line.description: (line.part_number, line.unit_cost_usd) for line in plan.bom if line.part == "fibre"}
    assert fibres.pop("10 m, for sr") == ("multimode", 70)
    assert set(fibres.values()) == {("", 50)}
    assert {line.part_number for line in plan.bom if line.category == "switch"} == {"4711"}
    of_quotes, of_numbers = (each for each in plan.findings if each.rule == "unused-setting")
    assert "quotes has no effect for fibre 10m for dr:" in of_quotes.message
    assert "part_numbers has no effect for fibre and fibre 10m:" in of_numbers.message
    assert "m for sr`" in of_numbers.fix
    with pytest.raises(railwright.InputError, match="Did you mean fibre"):
        railwright.plan(design(costing={"part_numbers": {"fiber 2m": "x"}}))


@settings(max_examples=8)
@given(st.sampled_from([256, 520, 1024]), st.sampled_from([1, 2, 4]), st.sampled_from([1, 8]))
def test_the_bill_has_the_trunks_and_panels_of_the_cable_list(tmp_path_factory, gpus, planes, rails):
    link, topology = {"copper": "none", "trunks": True}, {"planes": planes, "rails": rails}
    plan = railwright.plan(design(gpus, link=link, topology=topology))
    rows = cable_rows(plan, tmp_path_factory.mktemp("order"))
    trunks, ports, sharing = defaultdict(set), defaultdict(set), Counter()
    for row in (row for row in rows if row["trunk"]):
        sharing[row["trunk"]] += 1
        trunks[row["trunk"].split()[1]].add(frozenset([row["a_rack"], row["b_rack"]]))
        for end in "ab":
            ports[row[f"{end}_rack"], row[f"{end}_panel"]].add(row["trunk"])
    assert all(len(racks) == 1 for racks in [*trunks.values(), *ports.values()])
    assert max(sharing.values()) == planes  # A connector carries 400G.
    counts, panels = bought(plan), {(rack, *place.split()[:2]) for rack, place in ports}
    assert counts["trunk"] == len(trunks)
    assert counts["patch-panel" if planes == 1 else "shuffle-box"] == len(panels)
    if planes == 1:
        assert counts["fibre"] == len(rows) + sharing.total()


def test_growth_moves_no_fibre_to_another_trunk(tmp_path):
    def rows(gpus):
        grown = design(gpus, cluster={"phases": [264, 1024]}, link={"copper": "none", "trunks": True})
        return {tuple(row.values()) for row in cable_rows(railwright.plan(grown), tmp_path)}

    assert rows(264) < rows(1024)


@pytest.mark.parametrize(
    ("gpus", "server", "switch"), [(4096, "dgx-h100", "tomahawk-5"), (2304, "dgx-b300", "quantum-x800")]
)
def test_network_racks_have_space_for_their_panels(gpus, server, switch):
    plan = railwright.plan(design(gpus, cluster={"server": server}, switch=switch, link={"trunks": True}))
    assert any(line.category == "panel" for line in plan.bom)
    assert "panel-space" not in {each.rule for each in plan.findings}


def test_the_workbook_keeps_text_as_text_and_lists_what_stands(tmp_path):
    numbers = {"tomahawk-5": "=1+1", "connectx-7": "#N/A", "800g-sr": "0012\x07", "fibre 3m for sr": "<r>&</r>"}
    grown = design(128, {"part_numbers": numbers}, {"phases": [128, 256]}) | ON_FLOWS
    plan = railwright.plan(grown)
    (path,) = plan.export("workbook", tmp_path)
    book, formulas = (openpyxl.load_workbook(path, data_only=values) for values in (True, False))
    title, total_usd = (cell.value for cell in book["Summary"][8][:2])
    assert (title, total_usd) == (
        "total for 128 GPUs over 4 years",
        pytest.approx(plan.to_dict()["ownership"]["total_usd"]),
    )
    header, *bill, _, total = book["Bill"].rows
    last = len(bill) + 3
    sums = formulas["Bill"]["H2"], formulas["Bill"][f"H{last}"], formulas["Summary"]["B2"], formulas["Summary"]["B8"]
    assert [cell.value for cell in sums] == ["=E2*G2", f"=SUM(H2:H{last - 1})", f"=Bill!H{last}", "=SUM(B2:B6)"]
    assert [header[at].value for at in (4, 6, 7)] == ["quantity", "unit_cost_usd", "cost_usd"]
    assert total[7].value == pytest.approx(plan.cost_usd)
    column = [cell.value for cell in header].index
    texts = {(row[column("part_number")].value, row[column("part_number")].data_type) for row in bill}
    assert {("=1+1", "s"), ("#N/A", "s"), ("0012 ", "s"), ("<r>&</r>", "s")} <= texts
    assert sum(row[column("cost_usd")].value for row in bill) == pytest.approx(plan.cost_usd)
    assert book["Cables"].max_row - 1 == plan.to_dict()["phases"][-1]["total"]["links"]
    imported = railwright.import_fabric(path, design=grown).to_dict()
    assert (imported["links"], imported["plan"]["differences"]) == (plan.networks["backend"].links, [])
