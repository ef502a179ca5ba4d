"""A switch that keeps its routing in a second file, FRR's. The two are read as one text, whose line numbers run on."""

from railwright.devices.model import DeviceConfig

DIVIDER = "frr.conf"
"""The line between them. No JSON can hold it."""
_BETWEEN = f"\n{DIVIDER}\n"


def is_split(config: DeviceConfig) -> bool:
    return config.names.get("routing") == "split"


def joined(text: str, routing: str) -> str:
    return text + _BETWEEN + routing if routing else text


def parted(text: str) -> tuple[str, str]:
    own, _, routing = text.partition(_BETWEEN)
    return own, routing


def divider_line(text: str) -> int:
    """Of a joined text. The second file's lines count from here."""
    return text.count("\n", 0, text.index(_BETWEEN)) + 2
