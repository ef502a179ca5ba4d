"""Buttons for a finding's remedies."""

from contextlib import suppress

from railwright.design import Design
from railwright.errors import InputError
from railwright.results.page.blocks import Action
from railwright.results.records import Finding


def actions_for(finding: Finding, design: Design) -> list[Action]:
    """Only those that give a valid design, and another one."""
    actions, seen = [], [design]
    for remedy in finding.remedies:
        with suppress(InputError):
            if (changed := design.changed(remedy.assignments)) not in seen:
                seen.append(changed)
                actions.append(Action(remedy.change.replace("networks.backend.", ""), remedy.assignments))
    return actions
