"""SONiC's configs, and the script that loads one safely."""

from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files

from railwright.caller import argument
from railwright.design.origin import locating
from railwright.devices.intended import routed_networks
from railwright.devices.site_checks import roles_of
from railwright.devices.systems import sonic
from railwright.devices.systems.sonic.panel import panel_of
from railwright.devices.systems.sonic.releases import LAST_WITH_TENANTS, VALIDATES, release_for
from railwright.errors import InputError
from railwright.exporters import switches
from railwright.exporters.base import Export
from railwright.planning.records import Blueprint, Planned
from railwright.results.records import Finding
from railwright.wording import listed

LOADER = "load.py"


def export(planned: Planned) -> Export:
    of_tenants = _of_tenants(planned.blueprint)
    configs = switches.export(sonic.SYSTEM.name, sonic.SYSTEM.suffix, sonic.SYSTEM.write, planned)
    script = files(sonic).joinpath("loader.py").read_text(encoding="utf-8")
    findings = [*of_tenants, *_how_to_load(planned.blueprint, bool(of_tenants)), *configs.findings]
    return replace(configs, files={**configs.files, LOADER: [script]}, findings=findings)


def _of_tenants(blueprint: Blueprint) -> list[Finding]:
    design, fabric = blueprint.design, blueprint.fabric
    if not (design.tenants and fabric.backend in routed_networks(fabric)):
        return []
    release = release_for(design.site, has_tenants=True)
    others = f"remove the tenants, or use {argument('target', 'cumulus')} or frr"
    if release >= VALIDATES:
        with locating(design):
            raise InputError(
                f"SONiC {release} refuses a config with tenants, as its YANG models lack `advertise-ipv4-unicast`."
                f" If your switches run {LAST_WITH_TENANTS} or earlier, say so in site.sonic_version."
                f" Otherwise {others}.",
                key=("tenants",),
            )
    message = (
        f"These files are for SONiC {release}. Tenants need `advertise-ipv4-unicast`, which frrcfgd reads but the YANG"
        f" models lack. So `config apply-patch` fails, and from {VALIDATES} on a switch refuses to load the files."
    )
    return [Finding(rule="how-to-load", severity="warning", message=message, fix=f"For a later release, {others}.")]


def _how_to_load(blueprint: Blueprint, has_tenants: bool) -> Iterator[Finding]:
    site = blueprint.design.site
    fix = f"Copy {LOADER} and a switch's file to that switch, and run `python3 {LOADER} FILE` there."
    roles = sorted(roles_of(routed_networks(blueprint.fabric)))
    if unnamed := [role for role in roles if role not in site.models and not panel_of(site, role).hwsku]:
        message = (
            f"Each {listed(unnamed)} file lacks a HwSKU, so a plain `config reload` would leave its switch without a"
            f" usable config. {LOADER} takes the hwsku from the switch, or else name it in site.models."
        )
        yield Finding(rule="how-to-load", severity="warning", message=message, fix=fix)
    else:
        release = release_for(site, has_tenants)
        message = f"The files are for SONiC {release}. {LOADER} checks one against its switch and loads it."
        yield Finding(rule="how-to-load", severity="info", message=message, fix=fix)
