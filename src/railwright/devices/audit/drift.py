"""Running configs beside a design.

Each is compared with the design's config as its own system writes it and reads it back. So what a system rounds, or
cannot express, is no difference.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from railwright.cancellation import checkpoint
from railwright.design.design import Design
from railwright.design.origin import locating
from railwright.devices.audit.differences import Difference, differences
from railwright.devices.audit.inventory import Switch
from railwright.devices.intended import intended_configs
from railwright.devices.model import DeviceConfig, Port
from railwright.devices.split_configs import joined
from railwright.fabric.network import Fabric


@dataclass(frozen=True)
class Comparison:
    found: DeviceConfig
    intended: DeviceConfig
    expected: DeviceConfig
    """The intended one, as the system writes it and reads it back."""
    text: str
    """As the system writes it."""

    @cached_property
    def designed(self) -> dict[str, Port]:
        """The intended ports, by the names that the system gives them."""
        by_address = {port.address: port for port in self.intended.ports}
        return {port.name: by_address[port.address] for port in self.expected.ports if port.address in by_address}

    @cached_property
    def differences(self) -> list[Difference]:
        checkpoint()
        return list(differences(self.found, self.expected, self.intended, self.designed))


@dataclass(frozen=True)
class Drift:
    intended: list[DeviceConfig]
    of_switch: dict[Switch, Comparison]
    """Those that the design has."""

    @property
    def unseen(self) -> list[str]:
        """The design's switches that no config was given for."""
        seen = {each.intended.hostname for each in self.of_switch.values()}
        return [each.hostname or "" for each in self.intended if each.hostname not in seen]


def find_drift(
    design: Design, fabric: Fabric, switches: Sequence[Switch], progress: Callable[[float], None]
) -> Drift | None:
    """None if the design has no switch with a config."""
    progress(0)
    configs = intended_configs(design, fabric)
    by_name, compared = {(each.hostname or "").lower(): each for each in configs}, {}
    for done, switch in enumerate(switches):
        progress(done / len(switches))
        name = switch.name.lower()
        if intended := by_name.get(name) or by_name.get(name.partition(".")[0]):
            with locating(design):
                written = switch.system.write(replace(intended, nos=switch.system.name), design.site)
            # Routing that was not given is unknown, not missing.
            text = written.text if switch.lacks_routing else joined(written.text, written.routing)
            expected = switch.config if text == switch.text else switch.system.read(text, switch.file)
            compared[switch] = Comparison(switch.config, intended, expected, text)
    return Drift(configs, compared) if configs else None
