"""What differs between the models and releases that the export writes for."""

from typing import NamedTuple

_CLASSIC = ("QFX5100", "QFX5110", "QFX5120", "QFX5200", "QFX5210")
"""These run Junos OS, and later models Junos OS Evolved."""


class Platform(NamedTuple):
    model: str
    """In capitals."""
    version: str

    @property
    def is_evolved(self) -> bool:
        return not self.model.startswith(_CLASSIC)

    @property
    def has_one_strict_queue(self) -> bool:
        return self.model.startswith("QFX5100")

    @property
    def fill_decimals(self) -> int:
        """Of a drop profile's percentages. Juniper's YANG models have decimals from 24.4R1-EVO on."""
        return 3 if self.is_evolved and tuple(map(int, self.version.split("."))) >= (24, 4) else 0
