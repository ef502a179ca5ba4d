"""A config as a list of statements, so that two versions of it can be compared line by line."""

from typing import Literal, NamedTuple

Status = Literal["modelled", "harmless", "not understood"]


class Line(NamedTuple):
    """One statement. A file's line may hold several, as a range of ports does."""

    context: str
    """The sections around it, outermost first and joined by ` > `, such as `router bgp 65001 > address-family ipv4`.
    Empty at the top, and in a system whose statements spell out their whole path."""
    text: str
    """With single spaces, and alike in each form that the system saves. It may hold a secret."""
    number: int
    status: Status
    sequence: str = ""
    """Where order has a meaning that no number in the text gives, the list that it is part of."""
