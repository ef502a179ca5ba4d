"""Entries that are bought."""

from typing import Any, Literal

from pydantic import Field

from railwright.catalog.entry import Entry
from railwright.units import Watts

Cooling = Literal["air", "liquid"]
Protocol = Literal["ethernet", "infiniband"]


class Part(Entry):
    name: str | None = None
    """In the bill of materials, and for quotes. By default, that of its `base`."""
    power: Watts = 0.0
    """Its typical draw, without the modules plugged into it."""
    price_usd: float | None = Field(None, ge=0, le=1e9)
    """For one. A price that you give counts as a quote, with no range around it."""
    quoted: bool = False
    """Whether `price_usd` is your own. Giving a price sets it, so that a result's full design keeps the difference."""

    @property
    def label(self) -> str:
        return self.name or self.base or f"own-{self.section}"

    @classmethod
    def _override(cls, figures: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
        return super()._override(figures | {"quoted": "price_usd" in given}, given)
