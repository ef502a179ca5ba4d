"""What a part costs, and how well that is known."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from railwright.catalog import Switch
from railwright.catalog.part import Part
from railwright.catalog.records import records

Basis = Literal["quote", "list", "estimate", "unknown"]


@dataclass(frozen=True)
class Price:
    usd: float
    low_usd: float
    high_usd: float
    basis: Basis

    def times(self, factor: float) -> "Price":
        return Price(self.usd * factor, self.low_usd * factor, self.high_usd * factor, self.basis)

    def plus(self, usd: float) -> "Price":
        """What is added is as uncertain as the rest."""
        return self.times(1 + usd / self.usd) if self.usd else Price(usd, usd, usd, self.basis)


def price_of(part: Part, quotes: Mapping[str, float]) -> Price:
    usd = quotes.get(part.label.lower(), part.price_usd)
    if usd is None:
        return Price(0, 0, 0, "unknown")
    figure = records(part.section)[part.base].figures.get("price_usd") if part.base else None
    if part.label.lower() in quotes or part.quoted or not figure or figure.value != usd:
        return Price(usd, usd, usd, "quote")
    low, high = figure.range or (usd, usd)
    return Price(usd, low, high, "estimate" if figure.estimate else "list")


def switch_price(switch: Switch, link_bps: float, quotes: Mapping[str, float]) -> Price:
    """The catalog's price scales with capacity, where a design has changed that."""
    price = price_of(switch, quotes)
    size = switch.size(link_bps)
    return replace(price.times(size), basis="estimate") if size != 1 and price.basis in ("list", "estimate") else price
