"""Changes that might help a workload, and what each gained when it was simulated."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field

from railwright.results.fixes import Fix, Part
from railwright.results.records import WhatIf, WorkloadResult
from railwright.results.words import dollars

WORTH_A_WARNING = 1.02
"""A speed-up."""


@dataclass(frozen=True)
class Suggestion:
    name: str
    words: str
    _: KW_ONLY
    own: Mapping[str, str | int] = field(default_factory=dict)
    """New values for the workload's own keys, such as `parallel.tp`."""
    design: Mapping[str, str | int] = field(default_factory=dict)
    """The same for other keys, by their whole path."""
    only_balancing: bool = False
    """Whether links, routes and jobs stay as they are."""
    eases_network: bool = False
    """Whether it is a change to the workload that aims at its wait for the network."""

    @property
    def aims_at_network(self) -> bool:
        return self.eases_network or bool(self.design)


def tried_change(result: WorkloadResult, name: str) -> WhatIf | None:
    return next((each for each in result.what_if if each.name == name), None)


def gain_text(result: WorkloadResult, name: str) -> str:
    tried = tried_change(result, name)
    if tried is None:
        return ""
    if tried.within_hash_spread:
        return ", which gains no more here than other hashes might"
    if not tried.is_gain:
        return ", which gains nothing here"
    return f", which makes {result.measure[0]} {tried.speedup - 1:.1%} faster{price_text(tried)}"


def with_gain(result: WorkloadResult, tried: WhatIf) -> Fix:
    """The change and what it gains, as a sentence."""
    return [tried, f"{gain_text(result, tried.name)}."]


def price_text(tried: WhatIf) -> str:
    if tried.is_free:
        return ""
    if tried.cost_usd is None:
        return ", with parts that have no price"
    verdict = {True: " (which pays)", False: " (which does not pay)", None: ""}[tried.pays]
    return f", for {dollars(tried.cost_usd)}{verdict}"


def network_remedy(result: WorkloadResult) -> Fix:
    """The best free change against waiting for the network, and then the best that costs money, in sentences."""
    helping = [each for each in result.what_if if each.aims_at_network and each.is_gain]
    free = max((each for each in helping if each.is_free), key=lambda each: each.speedup, default=None)
    paid = max(
        (each for each in helping if not each.is_free and each.pays is not False),
        key=lambda each: each.speedup,
        default=None,
    )
    parts: list[Part] = []
    if free:
        parts += [free, f"{gain_text(result, free.name)} and costs nothing.{' ' if paid else ''}"]
    if paid:
        parts += with_gain(result, paid)
    return parts
