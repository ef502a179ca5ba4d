"""Finds the configs among files and folders, and reads each by its content."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from railwright.devices.audit.hosts import HostConfig, read_host, resembles_host
from railwright.devices.audit.transcripts import config_in
from railwright.devices.model import DeviceConfig
from railwright.devices.system import System
from railwright.devices.systems import SYSTEMS
from railwright.errors import InputError
from railwright.files import absolute, display, read_text
from railwright.files.text import read_opening

MOST_FILES = 100_000
MOST_BYTES = 20_000_000
_QUOTING_CONFIGS = (".md", ".rst", ".html", ".sarif")


@dataclass(frozen=True, eq=False)
class Switch:
    name: str
    """Its host name, or else its file's."""
    file: str
    config: DeviceConfig
    system: System


@dataclass(frozen=True, eq=False)
class Host:
    name: str
    file: str
    config: HostConfig


class Skipped(NamedTuple):
    file: str
    reason: str
    broken: bool = False
    """It is a config, or may be one, but cannot be read."""


@dataclass
class Inventory:
    switches: list[Switch] = field(default_factory=list)
    hosts: list[Host] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def take_inventory(paths: Sequence[Path], progress: Callable[[float], None]) -> Inventory:
    """A file that is named must be a config. In a folder, others are listed as skipped."""
    if not paths:
        raise InputError("name a config, or a folder of them")
    inventory, files = Inventory(), _files(paths)
    for done, (path, named) in enumerate(files):
        progress(done / len(files))
        try:
            device = _read(path, named)
        except InputError as error:
            if named:
                raise
            inventory.skipped.append(Skipped(display(path), str(error), broken=_may_be_config(path)))
            continue
        if device is None and named:
            raise InputError(f"this is not a config. {_what_is_read()}", place=display(path))
        if device is None:
            inventory.skipped.append(Skipped(display(path), "not a config"))
        elif isinstance(device, Switch):
            inventory.switches.append(device)
        else:
            inventory.hosts.append(device)
    if not (inventory.switches or inventory.hosts):
        broken = [each.reason for each in inventory.skipped if each.broken]
        raise InputError(broken[0] if broken else f"{display(absolute(paths[0]))}: holds no config. {_what_is_read()}")
    return inventory


def _what_is_read() -> str:
    titles = ", ".join(system.title for system in SYSTEMS.values())
    return f"An audit reads configs of {titles}, and hosts' NCCL and mlnx_qos settings."


def _read(path: Path, named: bool) -> Switch | Host | None:
    if not named and path.suffix.lower() in _QUOTING_CONFIGS:
        return None
    text, blanked = config_in(read_text(path, MOST_BYTES))
    file = display(path)
    signs, system = max(((each.resemblance(text), each) for each in SYSTEMS.values()), key=lambda pair: pair[0])
    if signs:
        config = system.read(text, file)
        config = replace(config, ignored=config.ignored + blanked)
        return Switch(config.hostname or path.stem, file, config, system)
    return Host(path.stem, file, read_host(text)) if resembles_host(text) else None


def _may_be_config(path: Path) -> bool:
    """Judged by its start, of a file that is too large, is not UTF-8 or breaks its system's syntax."""
    try:
        start = read_opening(path).replace("\0", "").lstrip("\N{REPLACEMENT CHARACTER}")
    except InputError:
        return True
    return any(system.resemblance(start) for system in SYSTEMS.values()) or resembles_host(start)


def _files(paths: Sequence[Path]) -> list[tuple[Path, bool]]:
    """Each once, with whether it was named itself."""
    found: dict[str, tuple[Path, bool]] = {}
    for given in map(absolute, paths):
        is_folder = os.path.isdir(given)  # noqa: PTH112
        for path in _below(given) if is_folder else [given]:
            found.setdefault(os.path.realpath(path), (path, not is_folder))
            if len(found) > MOST_FILES:
                raise InputError(f"holds more than the limit of {MOST_FILES:,} files", place=display(given))
    return list(found.values())


def _below(folder: Path) -> Iterator[Path]:
    """Plain files, but none that is hidden, as a repository's own are."""

    def refuse(error: OSError) -> None:
        raise InputError(f"cannot be read: {error.strerror}", place=display(Path(error.filename)))

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith(".") or name == ".nccl.conf")
        yield from filter(os.path.isfile, paths)
