"""SONiC, by its config_db.json."""

from railwright.devices.system import System
from railwright.devices.systems.sonic.commands import commands
from railwright.devices.systems.sonic.read import lines, read, resemblance
from railwright.devices.systems.sonic.write import write

SYSTEM = System(
    name="sonic",
    title="SONiC",
    suffix=".json",
    write=write,
    resemblance=resemblance,
    read=read,
    commands=commands,
    lines=lines,
)

LOADER = "load.py"
"""What `loader.py` is called in an export."""
