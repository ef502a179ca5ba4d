"""Juniper Junos."""

from railwright.devices.system import System
from railwright.devices.systems.junos.commands import commands
from railwright.devices.systems.junos.listing import lines
from railwright.devices.systems.junos.read import read, resemblance
from railwright.devices.systems.junos.write import write

SYSTEM = System("junos", "Juniper Junos", ".set", write, resemblance, read, commands, lines)
