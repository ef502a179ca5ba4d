"""FRR on Linux, by its frr.conf."""

from railwright.devices.system import System
from railwright.devices.systems.frr.commands import commands
from railwright.devices.systems.frr.read import lines, read, resemblance
from railwright.devices.systems.frr.write import write

SYSTEM = System(
    name="frr",
    title="FRR",
    suffix=".conf",
    write=write,
    resemblance=resemblance,
    read=read,
    commands=commands,
    lines=lines,
    comment="!",
    only_routes=True,
)
