"""How each kind of switch numbers its ports, in lower case."""

from collections.abc import Callable, Sequence
from functools import cache

from railwright.devices.model import Slot

MOST_CAGES = 1024


def _lane(slot: Slot, lanes: int) -> int:
    return max(slot.lane - 1, 0) * lanes // max(slot.split, 1)


def as_in_cable_list(slot: Slot) -> str:
    return f"{slot.cage}p{slot.lane}" if slot.lane else str(slot.cage)


def _as_infiniband(slot: Slot) -> str:
    return str((slot.cage - 1) * slot.split + slot.lane if slot.lane else slot.cage)


SPELLINGS: tuple[Callable[[Slot], str], ...] = (
    as_in_cable_list,
    _as_infiniband,
    lambda slot: f"swp{slot.cage}s{slot.lane - 1}" if slot.lane else f"swp{slot.cage}",  # Cumulus Linux
    lambda slot: f"ethernet{slot.cage}/{_lane(slot, 8) + 1}",  # EOS, with eight lanes a cage
    lambda slot: f"ethernet{slot.cage}/{_lane(slot, 4) + 1}",  # and with four
    lambda slot: f"ethernet{slot.cage}",  # and with one
    lambda slot: f"ethernet{(slot.cage - 1) * 8 + _lane(slot, 8)}",  # SONiC, with eight
    lambda slot: f"ethernet{(slot.cage - 1) * 4 + _lane(slot, 4)}",  # and with four
    lambda slot: f"etp{slot.cage}{chr(ord('a') + slot.lane - 1) if slot.lane else ''}",  # and the alias that LLDP sends
    lambda slot: f"ethernet1/{slot.cage}" + f"/{slot.lane}" * bool(slot.lane),  # NX-OS
    lambda slot: f"et-0/0/{slot.cage - 1}" + f":{slot.lane - 1}" * bool(slot.lane),  # Junos
)


def slots_named(names: Sequence[str], splits: Sequence[int], infiniband: bool) -> list[Slot] | None:
    """In a spelling that fits all the names, and of those the one that needs the fewest cages.

    `splits` says how a cage is broken out for each port's speed. A port may also have its cage to itself.
    """
    ports = [(name.casefold(), split) for name, split in zip(names, splits, strict=True)]
    distinct, fitting = set(ports), []
    for spell in (each for each in SPELLINGS if infiniband or each is not _as_infiniband):
        slots = {port: slot for port in distinct if (slot := _by_name(spell, port[1]).get(port[0]))}
        if len(slots) == len(distinct):
            fitting.append(slots)
    best = min(fitting, key=lambda slots: max(slots.values(), default=()), default=None)
    return None if best is None else [best[port] for port in ports]


@cache
def _by_name(spell: Callable[[Slot], str], split: int) -> dict[str, Slot]:
    cages, lanes = range(1, MOST_CAGES + 1), range(split if split > 1 else 0, 0, -1)
    slots = [*map(Slot, cages), *(Slot(cage, lane, split) for cage in cages for lane in lanes)]
    return {spell(slot): slot for slot in slots}
