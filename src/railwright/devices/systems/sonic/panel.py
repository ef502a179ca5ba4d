"""The names and lanes of a SONiC switch's ports, from its factory config or else by the default scheme."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from railwright.design.site import Site
from railwright.devices.model import Slot
from railwright.devices.spellings import SONIC_STRIDE, sonic_lanes
from railwright.devices.systems.sonic.tables import parse_config_db
from railwright.errors import InputError
from railwright.fabric.topologies.structure import natural
from railwright.files.paths import display
from railwright.files.text import read_text

Rows = dict[str, dict[str, Any]]
Database = dict[str, Rows]
MAX_BYTES = 20_000_000
_OLD_REFERENCE = re.compile(r'(?<=[",])\[[A-Z_]{1,40}\|([^\]"]{1,200})\](?=[",])')
"""Releases before 202111 name another row as `[TABLE|name]`, which later ones refuse."""
_NAME = re.compile(r"Ethernet(\d{1,5})", re.ASCII)


@dataclass(frozen=True)
class Panel:
    factory: Database
    """Empty if there is none. It is shared between switches, so nothing may change it."""
    cages: list[list[str]]
    """The factory's ports in each."""
    place: str = ""

    @property
    def hwsku(self) -> str | None:
        return self.factory.get("DEVICE_METADATA", {}).get("localhost", {}).get("hwsku")

    def ports(self, slot: Slot, speed_bps: float) -> Rows:
        """All those of the slot's cage, when it is split as the slot needs."""
        split = slot.split if slot.lane else 1
        if not self.factory:
            first, count = (slot.cage - 1) * SONIC_STRIDE, sonic_lanes(slot, speed_bps)
            if split > count:
                raise InputError(f"SONiC splits a cage into at most {count} ports, and the design needs {split}.")
            return _split(first, [str(first + lane) for lane in range(count)], split, str(slot.cage))
        if slot.cage > len(self.cages):
            cause = (
                f"it has {len(self.cages)} cages, and the design uses cage {slot.cage}. Choose a switch that matches."
            )
            raise InputError(cause, place=self.place)
        rows = {name: self.factory["PORT"][name] for name in self.cages[slot.cage - 1]}
        if len(rows) == split:
            return rows
        name, row = next(iter(rows.items()))
        if len(rows) > split:
            # `config reload` brings back the HwSKU's ports, which would then share lanes with the joined one.
            cause = (
                f"the cage of {name} has {len(rows)} ports, and the design needs {split}. They cannot be joined."
                " Give the config of a HwSKU that is split as the design is."
            )
            raise InputError(cause, place=self.place)
        lanes = [lane.strip() for each in rows.values() for lane in str(each["lanes"]).split(",")]
        match = _NAME.fullmatch(name)
        ports = _split(int(match[1]), lanes, split, str(row.get("index", slot.cage))) if match else {}
        if len(lanes) % split or ports.keys() & self.factory["PORT"].keys() != rows.keys():
            cause = f"{name} cannot be split into {split} ports here. Give the config of a HwSKU that is split so."
            raise InputError(cause, place=self.place)
        return ports

    def name(self, slot: Slot, speed_bps: float) -> str:
        return list(self.ports(slot, speed_bps))[max(slot.lane - 1, 0)]


def _split(first: int, lanes: list[str], split: int, index: str) -> Rows:
    width = max(len(lanes) // split, 1)
    return {
        f"Ethernet{first + part * width}": {
            "alias": f"etp{index}{chr(ord('a') + part % 26) if split > 1 else ''}",
            "index": index,
            "lanes": ",".join(lanes[part * width : (part + 1) * width]),
            "subport": str(part + 1 if split > 1 else 0),
        }
        for part in range(split)
    }


def panel_of(site: Site, role: str | None) -> Panel:
    path = site.factory_configs.get(role or "")
    return _factory_panel(read_text(path, MAX_BYTES), display(path)) if path else Panel({}, [])


@lru_cache(8)
def _factory_panel(text: str, place: str) -> Panel:
    factory = parse_config_db(_OLD_REFERENCE.sub(r"\1", text), place)
    for name, table in factory.items():
        if not isinstance(table, dict) or not all(isinstance(row, dict) for row in table.values()):
            raise InputError(f"{name[:40]!r} is not a table of rows, as a config_db.json has", place=place)
    if not factory.get("PORT") or any("lanes" not in row for row in factory["PORT"].values()):
        raise InputError("a factory config needs a PORT table that gives each port's lanes", place=place)
    cages: dict[str, list[str]] = defaultdict(list)
    for name in sorted(factory["PORT"], key=natural):
        cages[str(factory["PORT"][name].get("index", name))].append(name)
    return Panel(factory, [cages[index] for index in sorted(cages, key=natural)], place)
