"""Arista EOS."""

from railwright.devices.system import System
from railwright.devices.systems.eos.commands import commands
from railwright.devices.systems.eos.read import lines, read, resemblance
from railwright.devices.systems.eos.write import write

SYSTEM = System("eos", "Arista EOS", ".cfg", write, resemblance, read, commands, lines, comment="!")
