"""The network operating systems. Each is one package, registered below."""

from importlib import import_module
from importlib.util import find_spec

from railwright.devices.system import System

SYSTEMS: dict[str, System] = {
    name: import_module(f"{__name__}.{name}").SYSTEM
    for name in ("sonic", "cumulus", "eos", "nxos", "junos")
    if find_spec(f"{__name__}.{name}")
}
