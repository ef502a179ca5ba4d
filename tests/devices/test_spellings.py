"""`import` knows the names of ports as each system's writer spells them."""

import pytest

from railwright.devices.model import Slot
from railwright.devices.port_names import system_port_names
from railwright.devices.spellings import slots_named
from railwright.spec.site import Site


# Not a 100G cage split in four: SONiC's names for it also fit every second cage of a four-lane switch.
@pytest.mark.parametrize(("split", "speed_bps"), [(1, 800e9), (2, 400e9), (4, 200e9), (8, 100e9), (1, 25e9)])
def test_exported_names_are_read_back_as_the_same_slots(split, speed_bps):
    lanes = range(1, split + 1) if split > 1 else [0]
    slots = [Slot(cage, lane, split) for cage in range(1, 5) for lane in lanes]
    for names in system_port_names(Site(), "leaf", [(slot, speed_bps) for slot in slots]):
        assert slots_named(names, [split] * len(slots), infiniband=False) == slots, names
