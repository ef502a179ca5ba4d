"""Cisco NX-OS."""

from railwright.devices.system import System
from railwright.devices.systems.nxos.commands import commands
from railwright.devices.systems.nxos.read import lines, read, resemblance
from railwright.devices.systems.nxos.write import write

SYSTEM = System("nxos", "Cisco NX-OS", ".cfg", write, resemblance, read, commands, lines, comment="!")
