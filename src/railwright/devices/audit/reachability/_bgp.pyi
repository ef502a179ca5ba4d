from collections.abc import Callable
from enum import IntEnum, IntFlag

from railwright.arrays import Bytes, Ints
from railwright.devices.audit.reachability.policies import Decision, Tags

class State(IntEnum):
    USED = 0
    OTHER_AS = 1
    OVER_MAX_PATHS = 2
    NO_ROUTE = 3
    SESSION_DOWN = 4
    WITHHELD = 5
    NOT_REFLECTED = 6
    EXPORT_DENIED = 7
    AS_LOOP = 8
    IMPORT_DENIED = 9
    WORSE = 10

class Flag(IntFlag):
    UP = 1
    INTERNAL = 2
    CLIENT = 4
    SENDS_COMMUNITIES = 8
    OVERRIDES_AS = 16
    CHECKS_PEER_AS = 32
    ORIGINATES_DEFAULT = 64

class Speakers:
    def __init__(
        self,
        first: Ints,
        head: Ints,
        back: Ints,
        flags: Bytes,
        asn: Ints,
        peer_asn: Ints,
        allowed: Ints,
        imports: Ints,
        exports: Ints,
        own_asn: Ints,
        max_paths: Ints,
        relaxed: Bytes,
        reads_path: Bytes,
    ) -> None: ...
    def converge(
        self,
        origins: dict[int, Decision],
        is_default: bool,
        decide: Callable[[int, Tags, tuple[int, ...]], Decision],
        alike: Ints,
        plain_tags: Tags,
    ) -> tuple[Bytes, Ints, Bytes, dict[int, int], bool]:
        """By edge, its State and the policy behind that; by speaker, whether it has a route; the terms in doubt, by
        twice the edge plus 1 for an export; and whether all settled.

        `decide` takes a policy, tags and a path, and is asked only of those that `alike` gives for each policy. A
        policy behind a state is its term times 2 ** 32, plus twice its edge, plus 1 for an export; or -1.
        """
