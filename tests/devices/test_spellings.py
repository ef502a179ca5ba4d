"""`import` knows the names of ports as each system's writer spells them."""

from itertools import combinations_with_replacement

import pytest

import railwright
from railwright.catalog import Switch
from railwright.catalog.records import records
from railwright.design.site import Site
from railwright.devices.model import Slot
from railwright.devices.port_names import system_port_names
from railwright.devices.spellings import slots_named
from railwright.devices.systems import SYSTEMS

SPEEDS_BPS = [gigabits * 1e9 for gigabits in (10, 25, 40, 50, 100, 200, 400, 800, 1600)]


def breakouts(switch):
    speeds = [speed for speed in SPEEDS_BPS if speed <= (switch.port_speed or speed)]
    return [(switch.ports_at(speed) // switch.ports * switch.ports_per_cage, speed) for speed in speeds]


def cages(numbers, split, speed_bps):
    lanes = range(1, split + 1) if split > 1 else [0]
    return [(Slot(cage, lane, split), speed_bps) for cage in numbers for lane in lanes]


def check_round_trip(ports):
    for names in system_port_names(Site(), "leaf", ports):
        listed = [(name, slot.split, speed_bps) for name, (slot, speed_bps) in zip(names, ports, strict=True)]
        assert slots_named(listed, infiniband=False) == [slot for slot, _ in ports], names


def test_every_catalog_switch_reads_back_with_any_breakouts_down_and_up():
    switches = [Switch.named(name) for name in records("switch")]
    pairs = {pair for switch in switches for pair in combinations_with_replacement(breakouts(switch), 2)}
    assert len(pairs) > 50
    for down, up in pairs:
        check_round_trip(cages((1, 2), *down) + cages((4,), *up))


@pytest.mark.parametrize("nos", SYSTEMS)
@pytest.mark.parametrize(("cage", "split"), [(100, 4), (100, 2), (200, 4), (400, 1), (800, 8)])
def test_the_names_in_an_exported_file_read_back(tmp_path, nos, cage, split):
    network = {
        "switch": {"base": "generic", "ports": 8, "port_speed": f"{cage}G"},
        "link": {"speed": f"{cage // split}G"},
    }
    design = {"cluster": {"gpus": 3 * split, "server": "bare"}, "networks": {"backend": network}}
    (path,) = (each for each in railwright.plan(design).export(nos, tmp_path) if each.suffix == SYSTEMS[nos].suffix)
    listed = [(port.name, split, cage / split * 1e9) for port in SYSTEMS[nos].read(path.read_text(), "").ports]
    assert slots_named(listed, infiniband=False) == [slot for slot, _ in cages((1, 2, 3), split, cage / split * 1e9)]


@pytest.mark.parametrize("split", range(1, 9))
def test_any_breakout_of_any_speed_reads_back(split):
    for speed_bps in SPEEDS_BPS:
        check_round_trip(cages((1, 2, 3), split, speed_bps))


@pytest.mark.parametrize(
    ("names", "split", "speed_bps", "expected"),
    [
        ("Ethernet0 Ethernet3 Ethernet4 Ethernet9", 4, 25e9, [(1, 1), (1, 4), (2, 1), (3, 2)]),  # SONiC on QSFP28
        ("Ethernet0 Ethernet4 Ethernet124", 1, 100e9, [(1, 0), (2, 0), (32, 0)]),
        ("Ethernet1/1 Ethernet1/7 Ethernet2/3", 4, 50e9, [(1, 1), (1, 4), (2, 2)]),  # EOS on OSFP, run slowly
        ("Ethernet1/1 Ethernet1/2 Ethernet2/4", 4, 100e9, [(1, 1), (1, 2), (2, 4)]),  # EOS on QSFP112
    ],
)
def test_cages_with_other_lanes_than_an_export_assumes(names, split, speed_bps, expected):
    slots = slots_named([(name, split, speed_bps) for name in names.split()], infiniband=False)
    assert [slot[:2] for slot in slots] == expected
