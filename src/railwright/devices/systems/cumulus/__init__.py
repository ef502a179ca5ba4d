"""Cumulus Linux 5, by NVUE's commands or its startup.yaml."""

from railwright.devices.system import System
from railwright.devices.systems.cumulus.commands import commands
from railwright.devices.systems.cumulus.lines import lines
from railwright.devices.systems.cumulus.read import read
from railwright.devices.systems.cumulus.statements import resemblance
from railwright.devices.systems.cumulus.write import write

SYSTEM = System(
    name="cumulus",
    title="Cumulus Linux",
    suffix=".sh",
    write=write,
    resemblance=resemblance,
    read=read,
    commands=commands,
    lines=lines,
)
