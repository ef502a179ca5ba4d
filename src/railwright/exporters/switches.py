"""One config for each switch, in the words of a network operating system."""

from collections.abc import Callable

from railwright.analysis.plan import Blueprint, Planned
from railwright.devices.intended import intended_configs, routed_networks
from railwright.devices.model import DeviceConfig
from railwright.devices.system import Written
from railwright.errors import InputError
from railwright.exporters.base import Export, cannot_express, to_supply
from railwright.exporters.caveats import beyond_configs, no_configs, tenant_findings
from railwright.exporters.faults import design_faults
from railwright.spec.site import Site


def export(nos: str, suffix: str, write: Callable[[DeviceConfig, Site], Written], planned: Planned) -> Export:
    blueprint, design = planned.blueprint, planned.blueprint.design
    configs = configs_of(blueprint, nos)
    with design.locating():
        written = {each.hostname: write(each, design.site) for each in configs}
    return Export(
        {f"{name}{suffix}": [each.text] for name, each in written.items()},
        design_faults(blueprint)
        + tenant_findings(blueprint)
        + cannot_express(beyond_configs(blueprint))
        + cannot_express(sentence for each in written.values() for sentence in each.cannot_express)
        + to_supply(sentence for each in written.values() for sentence in each.to_supply),
    )


def configs_of(blueprint: Blueprint, nos: str) -> list[DeviceConfig]:
    if not routed_networks(blueprint.fabric):
        raise InputError(f"there are no switch configs to write. {no_configs(blueprint.fabric.backend)}")
    return intended_configs(blueprint.design, blueprint.fabric, nos)
