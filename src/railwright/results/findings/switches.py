"""Switches that cannot do what a design asks of them."""

from collections.abc import Iterator

from railwright.catalog import Switch
from railwright.fabric.network import Network
from railwright.fabric.settings import NetworkSettings
from railwright.results.fixes import advice
from railwright.results.records import Finding


def switch_abilities(network: Network, settings: NetworkSettings) -> Iterator[Finding]:
    tiers = len({network.graph.role(tier) for tier in range(1, int(network.graph.tier.max()) + 1)} - {"border"})
    yield from _switch_protocol(network, settings, tiers)
    yield from _switch_pairing(network, settings, tiers)


def _switch_protocol(network: Network, settings: NetworkSettings, tiers: int) -> Iterator[Finding]:
    place = f"networks.{network.name}"
    used = {"switch": settings.switch} | ({"spine_switch": settings.spine_switch} if settings.spine_switch else {})
    for key, switch in list(used.items())[:tiers]:
        if settings.transport.kind != "ideal" and switch.protocol not in (None, settings.protocol):
            able = [each.label for each in map(Switch.named, Switch.names()) if each.protocol == settings.protocol]
            yield Finding(
                rule="switch-unable",
                severity="error",
                message=f"The {switch.label} is made for {switch.protocol}, not {settings.transport.kind}.",
                **advice(f"Change {place}.transport, or set ", {f"{place}.{key}": able[0]}, "."),
            )
        elif settings.transport.kind == "scheduled" and switch.protocol and not switch.schedules:
            leaf = next(each for each in map(Switch.named, Switch.names()) if each.schedules and each.spine)
            able_one = leaf.spine if key == "spine_switch" and leaf.spine else leaf
            yield Finding(
                rule="switch-unable",
                severity="error",
                message=f"The {switch.label} cannot be part of a scheduled fabric.",
                **advice(f"Change {place}.transport, or set ", {f"{place}.{key}": able_one.label}, "."),
            )


def _switch_pairing(network: Network, settings: NetworkSettings, tiers: int) -> Iterator[Finding]:
    """The leaves and spines of a scheduled fabric exchange cells, which no other switch understands."""
    leaf, spine = settings.switches
    leaf_under = {each.spine.base: each.label for each in map(Switch.named, Switch.names()) if each.spine}
    key, has_spines = f"networks.{network.name}", tiers > 1
    if tiers and leaf.base in leaf_under:
        message = f"The {leaf.label} has no ports for hosts."
        fix = advice("Set ", {f"{key}.switch": leaf_under[leaf.base]}, ".")
    elif has_spines and leaf.spine and leaf.spine.base in leaf_under and spine.base not in (None, *leaf_under):
        message = f"The {leaf.label} needs a spine like the {leaf.spine.label}, not the {spine.label}."
        fix = advice(f"Remove {key}.spine_switch.")
    elif has_spines and not leaf.spine and (spine.base in leaf_under or spine.spine):
        message = f"The {spine.label} belongs to a scheduled fabric, and cannot be a spine for the {leaf.label}."
        fix = advice(f"Change {key}.spine_switch.")
    else:
        return
    yield Finding(rule="switch-unable", severity="error", message=message, **fix)
