"""What a network operating system provides. Each has a package in `systems`, which defines one of these as `SYSTEM`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from railwright.design.site import Site
from railwright.devices.lines import Line
from railwright.devices.model import DeviceConfig
from railwright.devices.remedies import Remedy


@dataclass(frozen=True)
class Written:
    text: str
    cannot_express: Sequence[str] = ()
    """Sentences on what was left out or rounded. They name no device, so that like ones are shown once."""
    to_supply: Sequence[str] = ()
    """What the site must add, such as a certificate, and how. They name no device either."""
    routing: str = ""
    """FRR's config, where the switch keeps that in a file of its own."""


@dataclass(frozen=True)
class System:
    name: str
    """As an export's target and `DeviceConfig.nos` spell it."""
    title: str
    suffix: str
    """Of the files that it writes."""
    write: Callable[[DeviceConfig, Site], Written]
    resemblance: Callable[[str], int]
    """How many signs of this system, and of no other, a text shows. 0 for any other text. It must be quick."""
    read: Callable[[str, str], DeviceConfig]
    """From a text, and the name that stands for it in messages. They quote no line, which might hold a secret."""
    commands: Callable[[DeviceConfig, Remedy], Sequence[str]]
    """The lines that fix a device as it was read, or comments where the system cannot be so fixed."""
    lines: Callable[[str, str], Sequence[Line]]
    """Every statement of a text that `read` takes, in the file's order."""
    comment: str = "#"
    """What begins a line that its command line passes over."""
    only_routes: bool = False
    """Whether its configs hold nothing of QoS or of the management plane."""
