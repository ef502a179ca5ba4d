"""A change under review: which device was which before it, and which findings it brought."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import TypeVar, get_args

from railwright.devices.audit.inventory import Device, Host, Inventory, Switch
from railwright.devices.audit.pairing import completed
from railwright.devices.audit.verdicts import Verdict, Violation
from railwright.devices.model import DeviceConfig
from railwright.devices.remedies import PortRemedy
from railwright.results.records import Severity

_Device = TypeVar("_Device", Switch, Host)
_SEVERITIES = get_args(Severity)


@dataclass(frozen=True)
class Versions:
    before: Inventory
    after: Inventory
    earlier: dict[Device, Device]
    """By each device that is not new, its former self."""
    gone: list[Device]
    """A switch is here with an empty config."""


def paired(before: Inventory, after: Inventory, is_whole: bool) -> Versions:
    """Unless the change is whole, the devices that it leaves out stay as they were."""
    switches, hosts = _matched(before.switches, after.switches), _matched(before.hosts, after.hosts)
    if not is_whole:
        whole = {new: completed(new, old) for new, old in switches.items()}
        switches = {whole[new]: old for new, old in switches.items()}
        after = replace(after, switches=[whole.get(each, each) for each in after.switches])
    renamed = {old: replace(old, name=new.name) for new, old in switches.items() if old.name != new.name}
    earlier: dict[Device, Device] = {new: renamed.get(old, old) for new, old in switches.items()}
    earlier.update(hosts.items())
    kept = {*switches.values(), *hosts.values()}
    other_switches = [each for each in before.switches if each not in kept]
    other_hosts = [each for each in before.hosts if each not in kept]
    before = replace(before, switches=[renamed.get(each, each) for each in before.switches])
    if not is_whole:
        earlier |= {each: each for each in Inventory(other_switches, other_hosts).devices}
        after = replace(after, switches=after.switches + other_switches, hosts=after.hosts + other_hosts)
        return Versions(before, after, earlier, [])
    emptied = [
        replace(each, config=DeviceConfig(nos=each.config.nos), text="", is_gone=True) for each in other_switches
    ]
    return Versions(before, after, earlier, [*emptied, *other_hosts])


def _matched(before: list[_Device], after: list[_Device]) -> dict[_Device, _Device]:
    """By name, and then by the file's name. Several of one name are taken in order."""
    found: dict[_Device, _Device] = {}
    for key in (lambda each: each.name.lower(), lambda each: PurePath(each.file).name):
        taken, waiting = set(found.values()), dict[str, list[_Device]]()
        for old in reversed(before):
            if old not in taken:
                waiting.setdefault(key(old), []).append(old)
        for new in after:
            if new not in found and (candidates := waiting.get(key(new))):
                found[new] = candidates.pop()
    return found


class Known:
    """What was already wrong in the baseline."""

    def __init__(self, verdicts: Iterable[tuple[str, Verdict]], earlier: Mapping[Device, Device]):
        self._earlier = earlier
        self._worst: dict[Hashable, int] = {}
        for rule, violation in verdicts:
            if not isinstance(violation, Violation):
                continue
            rank = _SEVERITIES.index(violation.severity)
            for subject in _subjects(violation):
                key = rule, violation.device, subject
                self._worst[key] = min(rank, self._worst.get(key, rank))

    def covers(self, rule: str, violation: Violation) -> bool:
        """Whether all that it is about was at least as bad before."""
        if violation.is_new is not None:
            return not violation.is_new
        device, rank = self._earlier.get(violation.device), _SEVERITIES.index(violation.severity)
        return all(self._worst.get((rule, device, each), len(_SEVERITIES)) <= rank for each in _subjects(violation))


def _subjects(violation: Violation) -> Iterable[Hashable]:
    """Ports one by one, so that fixing some of them does not make the rest look new."""
    if violation.subjects:
        return violation.subjects
    if isinstance(violation.remedy, PortRemedy):
        return [(violation.topic, port.name) for port in violation.remedy.ports]
    return [violation.message]
