"""What a switch's ports are called: in the cable list, and by each system as `export` sets it up."""

from collections.abc import Iterator
from contextlib import suppress

from railwright.design.site import Site
from railwright.devices.model import Slot
from railwright.devices.spellings import FIXED_NAMES
from railwright.devices.systems.sonic.panel import panel_of
from railwright.errors import InputError


def system_port_names(site: Site, role: str, ports: list[tuple[Slot, float]]) -> Iterator[list[str]]:
    """For each system, the names of ports that are given by their slots and speeds."""
    for spell in FIXED_NAMES:
        yield [spell(*port) for port in ports]
    panel = panel_of(site, role)
    with suppress(InputError):  # The switch cannot be a SONiC one with this factory config.
        names = [panel.name(*port) for port in ports]
        yield names
        yield [str(panel.ports(*port)[name].get("alias", name)) for name, port in zip(names, ports, strict=True)]
