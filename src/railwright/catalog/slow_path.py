"""The ways that data takes through a server that is set up wrongly."""

from pydantic import Field

from railwright.catalog.entry import Entry
from railwright.units import BitsPerSecond


class SlowPath(Entry):
    """A way from GPU to NIC that is slower than the NIC. Its rate differs between servers, so it has a range."""

    section = "slow-path"

    slowest: BitsPerSecond = Field(gt=0)
    """The least that it carries for one NIC."""
    fastest: BitsPerSecond = Field(gt=0)
    """The most."""
