"""A file of `nv set` commands as it is being written."""

from collections.abc import Iterable
from itertools import groupby

from railwright.devices.systems.cumulus.release import Release
from railwright.devices.systems.drafts import Draft
from railwright.devices.systems.ranges import condense


def port_list(names: Iterable[str]) -> str:
    """Such as `swp1-3,swp4s0-1`."""
    runs = groupby(names, lambda name: name.rstrip("0123456789"))
    return ",".join(
        f"{stem}{span}" for stem, run in runs for span in condense(int(name[len(stem) :]) for name in run).split(",")
    )


class Script(Draft):
    def __init__(self, release: Release) -> None:
        super().__init__()
        self.release = release

    def section(self, title: str) -> None:
        self.lines += ["", f"# {title}"]

    def set(self, path: str, *settings: str) -> None:
        self.lines += (f"nv set {path} {setting}" for setting in settings)

    def set_ports(self, settings: Iterable[tuple[str, str]]) -> None:
        """From each port and setting, one command for the ports that share a setting."""
        ports: dict[str, list[str]] = {}
        for port, setting in settings:
            ports.setdefault(setting, []).append(port)
        for setting, names in ports.items():
            self.set(f"interface {port_list(names)}", setting)

    def has(self, feature: str) -> bool:
        """Whether the release has it. If not, that is said."""
        lacks = self.release.lacks(feature)
        self.cannot_express += lacks
        return not lacks
