"""Which FRR config belongs to which switch in split mode."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import replace
from pathlib import PurePath

from railwright.devices.audit.inventory import Inventory, Switch
from railwright.devices.split_configs import parted

_DEFAULT_NAMES = ("", "sonic", "frr", "localhost")
_ONE_DAEMONS = ("bgpd", "zebra", "staticd", "bfdd", "ospfd", "vtysh")
"""Such a file is only a part of FRR's config."""


def with_routing_joined(inventory: Inventory) -> Inventory:
    switches = inventory.switches
    if not any(each.lacks_routing for each in switches):
        return inventory
    pairs: dict[Switch, Switch] = {}
    hosting = [each for each in switches if each.system.name == "sonic"]
    routing = [each for each in switches if _is_routing(each)]
    for key in _KEYS:
        groups: dict[Hashable, tuple[list[Switch], list[Switch]]] = defaultdict(lambda: ([], []))
        taken = {*pairs, *pairs.values()}
        for side, candidates in enumerate((hosting, routing)):
            for each in candidates:
                if each not in taken and (value := key(each)):
                    groups[value][side].append(each)
        for owners, files in groups.values():
            if len(owners) == len(files) == 1 and owners[0].lacks_routing:
                (owner,), (frr,) = owners, files
                if key is _beside or _hostname(frr) in ("", _hostname(owner)):
                    pairs[owner] = frr
    used = set(pairs.values())
    whole = {owner: owner.with_routing(frr.file, frr.text) for owner, frr in pairs.items()}
    return replace(inventory, switches=[whole.get(each, each) for each in switches if each not in used])


def completed(new: Switch, old: Switch) -> Switch:
    """A change that names only one of a switch's two files leaves the other as it was."""
    if old.routing_file and new.lacks_routing:
        return new.with_routing(old.routing_file, parted(old.text)[1])
    if old.routing_file and _is_routing(new):
        return old.with_routing(new.file, new.text)
    return new


def _is_routing(switch: Switch) -> bool:
    return switch.system.only_routes and _stem(switch) not in _ONE_DAEMONS


def _hostname(switch: Switch) -> str:
    name = (switch.config.hostname or "").lower()
    return "" if name in _DEFAULT_NAMES else name


def _stem(switch: Switch) -> str:
    return PurePath(switch.file).stem.lower()


def _folder(switch: Switch) -> PurePath:
    return PurePath(switch.file).parent


def _beside(switch: Switch) -> tuple[PurePath, str]:
    """The only key that outweighs a host name that differs."""
    return _folder(switch), _stem(switch)


_KEYS: tuple[Callable[[Switch], Hashable], ...] = (_hostname, _beside, _stem, _folder)
