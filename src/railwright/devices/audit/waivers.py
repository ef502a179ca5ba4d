"""Sets aside the findings that the site has accepted."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from railwright.design.policy import Waiver
from railwright.devices.audit.record import DeviceFinding
from railwright.devices.audit.rules import RULES
from railwright.errors import InputError, nearest
from railwright.wording import listed


class Sorted(NamedTuple):
    standing: list[DeviceFinding]
    waived: list[DeviceFinding]
    notes: list[str]
    """On waivers that did nothing."""


def check_waivers(waivers: Sequence[Waiver]) -> None:
    for at, waiver in enumerate(waivers):
        if waiver.rule.lower() not in RULES:
            cause = f"there is no rule {waiver.rule!r}. {nearest(waiver.rule, RULES)}"
            raise InputError(cause, key=("site", "audit", "waivers", at, "rule"))


def apply_waivers(findings: Sequence[DeviceFinding], waivers: Sequence[Waiver], today: date) -> Sorted:
    result, used = Sorted([], [], []), set()
    in_force = {at: waiver for at, waiver in enumerate(waivers) if waiver.holds_on(today)}
    for finding in findings:
        if covering := [at for at, waiver in in_force.items() if waiver.covers(finding.rule, finding.device)]:
            used.update(covering)
            result.waived.append(finding.model_copy(update={"waiver": waivers[covering[0]].reason}))
        else:
            result.standing.append(finding)
    for at, waiver in enumerate(waivers):
        if at not in used:
            state = "covers no finding" if at in in_force else f"ended on {waiver.until}"
            result.notes.append(f"The waiver of {waiver.rule} for {listed(waiver.devices)} {state}.")
    return result
