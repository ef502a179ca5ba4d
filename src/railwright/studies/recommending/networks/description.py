"""A network's choices as figures, in words, and as the name of a file."""

import re
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from railwright.fabric.balancers import Ecmp
from railwright.studies.recommending.networks.limits import TOPOLOGIES
from railwright.studies.recommending.networks.pricing import PricedNetwork
from railwright.units import format_speed

_NAME = re.compile(rf"[0-9x]+g-[a-z]+-(tor-)?({'|'.join(TOPOLOGIES).replace('_', '-')})(-[0-9]+to[0-9]+)?(-[0-9]+)?")


def choices(priced: PricedNetwork) -> dict[str, Any]:
    """By their keys in the JSON document."""
    settings, cluster = priced.design.networks.backend, priced.design.cluster
    nic = cluster.server.nic if cluster else None
    return {key: priced.backend[key] for key in ("topology", "oversubscription", "tiers", "planes", "link_bps")} | {
        "rails": getattr(settings.topology, "rails", None),
        "load_balancing": (settings.load_balancing or settings.transport.default_balancer).kind,
        "switch": settings.switch.label if priced.backend["switches"]["total"] else None,
        "nic": nic and nic.label,
        "optics": settings.link.optics,
    }


def summary(priced: PricedNetwork) -> str:
    """Text such as "400G roce (adaptive), clos at 3:1; tomahawk-5, pollara-400"."""
    chosen, transport, links = choices(priced), priced.backend["transport"], _links_per_nic(priced)
    speed = format_speed(chosen["link_bps"])
    if links > 1:
        speed = f"{links} × {speed}"
    if transport == "roce":
        balancer = priced.design.networks.backend.load_balancing
        pairs = f", {balancer.queue_pairs} QPs" if isinstance(balancer, Ecmp) and balancer.queue_pairs > 1 else ""
        transport += f" ({chosen['load_balancing']}{pairs})"
    shape = f"top-of-rack {chosen['topology']}" if _is_top_of_rack(priced) else chosen["topology"]
    if chosen["oversubscription"] > 1 + 1e-9:
        shape += f" at {chosen['oversubscription']:.2g}:1"
    parts = filter(None, (chosen["switch"], chosen["nic"], chosen["optics"] != "dsp" and chosen["optics"]))
    return f"{speed} {transport}, {shape}; {', '.join(parts)}"


def file_names(frontier: Sequence[PricedNetwork]) -> list[str]:
    """Such as 400g-roce-clos-3to1. Those that would be alike end in their place on the frontier."""
    names = [_name(priced) for priced in frontier]
    uses = Counter(names)
    return [f"{name}-{place}" if uses[name] > 1 else name for place, name in enumerate(names, 1)]


def is_file_name(name: str) -> bool:
    """Whether a search may give it to a network."""
    return bool(_NAME.fullmatch(name))


def _name(priced: PricedNetwork) -> str:
    backend, links = priced.backend, _links_per_nic(priced)
    speed = f"{backend['link_bps'] / 1e9:.0f}g"
    words = [f"{links}x{speed}" if links > 1 else speed, backend["transport"]]
    if _is_top_of_rack(priced):
        words.append("tor")
    words.append(backend["topology"].replace("_", "-"))
    ratio = Fraction(backend["oversubscription"]).limit_denominator(2)
    if ratio > 1:
        words.append(f"{ratio.numerator}to{ratio.denominator}")
    return "-".join(words)


def _links_per_nic(priced: PricedNetwork) -> int:
    return priced.design.networks.backend.topology.links_per_nic


def _is_top_of_rack(priced: PricedNetwork) -> bool:
    cluster = priced.design.cluster
    return choices(priced)["rails"] == 1 and cluster is not None and cluster.server.nics > 1
