"""One config for each switch, in the words of a network operating system."""

from collections.abc import Callable

from railwright.analysis.plan import Planned
from railwright.analysis.records import Finding
from railwright.devices.intended import intended_configs, routed_networks
from railwright.devices.model import DeviceConfig
from railwright.devices.system import Written
from railwright.errors import InputError
from railwright.exporters.base import Export
from railwright.spec.site import Site


def export(nos: str, suffix: str, write: Callable[[DeviceConfig, Site], Written], planned: Planned) -> Export:
    design, fabric = planned.blueprint.design, planned.blueprint.fabric
    if not routed_networks(fabric):
        raise InputError("this design has no Ethernet switches. For InfiniBand, use --target opensm.")
    with design.locating():
        written = {each.hostname: write(each, design.site) for each in intended_configs(design, fabric, nos)}
    left_out = dict.fromkeys(sentence for each in written.values() for sentence in each.cannot_express)
    wanted = dict.fromkeys(sentence for each in written.values() for sentence in each.to_supply)
    return Export(
        {f"{name}{suffix}": [each.text] for name, each in written.items()},
        [Finding(rule="cannot-express", severity="warning", message=sentence, fix="") for sentence in left_out]
        + [Finding(rule="to-supply", severity="info", message=sentence, fix="") for sentence in wanted],
    )
