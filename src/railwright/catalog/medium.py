"""What carries a link: copper cables, optical modules and cords."""

from typing import Literal, Self

from pydantic import Field, model_validator

from railwright.catalog.part import Part
from railwright.errors import InputError
from railwright.units import BitsPerSecond, Metres

Optics = Literal["dsp", "lpo", "cpo"]
COPPER = ("dac", "cpc", "acc", "aec")
CONNECTORS_PER_MODULE = 2
_STRUCTURED = ("trunk", "panel", "shuffle")


class Medium(Part):
    """A copper cable, an optical module or a cord. Power is per end. A price is per cable, or per module."""

    section = "medium"

    technology: Literal["dac", "cpc", "acc", "aec", Optics, "cord", "trunk", "panel", "shuffle"]
    """Copper that is passive (`dac`), co-packaged (`cpc`), redriven (`acc`) or retimed (`aec`); optics that are retimed
    (`dsp`), linear (`lpo`) or co-packaged (`cpo`); a `cord` between two modules; or a `trunk` between two racks, with
    the `panel` or `shuffle` box at its ends."""
    standard: str | None = None
    """Such as `sr` or `dr`. The modules at the two ends of a fibre have the same one."""
    speed: BitsPerSecond | None = Field(None, gt=0)
    """Of all the links in one cage together."""
    reach: Metres | None = Field(None, gt=0)
    """The longest link that it carries."""
    price_usd_per_m: float = Field(0, ge=0, le=1e6)
    """What each metre of a cord or a trunk adds to its price."""
    connectors: int | None = Field(None, ge=1, le=10_000)
    """At each end of a trunk, or on the trunks' side of a panel or a shuffle box."""

    @property
    def fills_a_cage(self) -> bool:
        """As a module or a copper cable does. The others only join modules."""
        return self.technology not in ("cord", *_STRUCTURED)

    @property
    def is_copper(self) -> bool:
        return self.technology in COPPER

    @property
    def family(self) -> str:
        """Such as `dac` or `dr-dsp`."""
        return "-".join(filter(None, (self.standard, self.technology)))

    @model_validator(mode="after")
    def _check_figures(self) -> Self:
        applies = dict.fromkeys(("speed", "reach"), self.fills_a_cage)
        applies["standard"] = self.fills_a_cage and not self.is_copper
        applies["connectors"] = self.technology in _STRUCTURED
        for key, needed in applies.items():
            is_given = getattr(self, key) is not None
            if needed and not is_given:
                raise InputError(f"{self.technology} needs this key", key=(key,))
            if is_given and not needed:
                raise InputError(f"{self.technology} has none", key=(key,))
        if self.price_usd_per_m and self.technology not in ("cord", "trunk"):
            raise InputError("only a cord or a trunk is priced by the metre", key=("price_usd_per_m",))
        return self
