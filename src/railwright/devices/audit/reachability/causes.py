"""Why a link, a route or a packet is lost."""

from typing import Literal, NamedTuple

from railwright.devices.audit.inventory import Switch

PORTS = "\0"
"""Stands in a sentence for the ports that it holds for."""

Kind = Literal["shut", "mismatch", "absent", "routing", "filter", "unknown"]
"""`mismatch` is two ends that disagree. `absent` is BGP that is not there, for which another protocol may stand in."""


class Cause(NamedTuple):
    switch: Switch
    kind: Kind
    sentence: str
    advice: str
    line: int = 0
    port: str = ""

    @property
    def key(self) -> tuple[Switch, Kind, str]:
        """Causes that differ only in their port and line are reported as one."""
        return self.switch, self.kind, self.sentence
