"""The network operating systems. Each is one package, registered below."""

from railwright.devices.system import System
from railwright.devices.systems import cumulus, eos, frr, junos, nxos, sonic

SYSTEMS: dict[str, System] = {each.SYSTEM.name: each.SYSTEM for each in (sonic, cumulus, eos, nxos, junos, frr)}
