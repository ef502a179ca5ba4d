"""Routing policy in no vendor's words: route maps, prefix lists, community lists and AS-path lists.

A reader resolves names, chains and its system's defaults, so that a policy here stands alone.
"""

from ipaddress import IPv4Network
from typing import Literal, NamedTuple

Source = Literal["connected", "static", "aggregate", "bgp"]
"""Where a switch has a route from. One that it originates keeps its source until it leaves that switch."""
NO_EXPORT, NO_ADVERTISE = "no-export", "no-advertise"


class PrefixRange(NamedTuple):
    """The prefixes inside `network` whose length is from `shortest` to `longest`."""

    permit: bool
    network: IPv4Network
    shortest: int
    longest: int
    line: int = 0


class MatchPrefix(NamedTuple):
    """The first entry that covers a prefix decides. A prefix that none covers does not match."""

    entries: tuple[PrefixRange, ...]


class MatchSource(NamedTuple):
    sources: frozenset[Source]


class CommunityEntry(NamedTuple):
    """Covers a route that has all of these, each written as `65000:1`, or as NO_EXPORT or NO_ADVERTISE."""

    permit: bool
    communities: frozenset[str]


class MatchCommunity(NamedTuple):
    """The first entry that covers a route decides."""

    entries: tuple[CommunityEntry, ...]


class AsPathEntry(NamedTuple):
    """Covers a path that holds these numbers in a row. `^$` has none, and both anchors. `.*` has neither."""

    permit: bool
    asns: tuple[int, ...]
    at_start: bool
    at_end: bool
    shortest: int = 0
    """The path must have at least this many numbers."""


class MatchAsPath(NamedTuple):
    """The first entry that covers a route decides."""

    entries: tuple[AsPathEntry, ...]


class MatchUnknown(NamedTuple):
    """A condition that is beyond the model, such as a regular expression."""

    line: int


Condition = MatchPrefix | MatchSource | MatchCommunity | MatchAsPath | MatchUnknown


class Changes(NamedTuple):
    """What a term does to the routes that it matches."""

    weight: int | None = None
    local_preference: int | None = None
    med: int | None = None
    prepend: tuple[int, ...] = ()
    clear_communities: bool = False
    """Before any are added."""
    remove_communities: frozenset[str] = frozenset()
    add_communities: frozenset[str] = frozenset()
    unknown_line: int = 0
    """Of an action that is beyond the model, such as a new next hop."""


class Term(NamedTuple):
    action: Literal["permit", "deny", "continue"]
    conditions: tuple[Condition, ...] = ()
    """All must hold. With none, the term matches every route."""
    changes: Changes = Changes()
    skip: int = 0
    """How many of the following terms `continue` passes over."""
    line: int = 0


class Policy(NamedTuple):
    """A route that no term permits is denied. Sessions with the same policy should share one object."""

    name: str
    terms: tuple[Term, ...]
    line: int = 0
    """Where it is defined or, if it is not, where it is used."""
