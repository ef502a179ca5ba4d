"""What NCCL's debug lines prove about a suspect. Each function also takes the NICs of one of the design's servers."""

from typing import NamedTuple

from railwright.formats.nccl.debug import DebugFacts


class Clue(NamedTuple):
    guilty: bool
    words: str


def sockets(debug: DebugFacts, nics: int) -> Clue | None:
    if "Socket" in debug.networks:
        return Clue(True, f"NCCL uses the network Socket on {debug.networks['Socket'] or 'a host'}")
    return Clue(False, f"NCCL uses the network {next(iter(debug.networks))}") if debug.networks else None


def gpudirect(debug: DebugFacts, nics: int) -> Clue | None:
    """GDRDMA clears nobody, as NCCL cannot see ACS. A GPU far from its NIC may lack it on a healthy server."""
    if staged := sorted(debug.staged_hosts - debug.direct_hosts):
        return Clue(True, f"{staged[0] or 'a host'} receives without GDRDMA")
    return None


def ports(debug: DebugFacts, nics: int) -> Clue | None:
    """Enough ports clear nobody: some may belong to another network."""
    host = min(debug.ports, key=debug.ports.__getitem__, default=None)
    if host is None or debug.ports[host] >= nics:
        return None
    return Clue(True, f"NCCL finds {debug.ports[host]} of {nics} RDMA ports on {host or 'a host'}")


def nvls(debug: DebugFacts, nics: int) -> Clue | None:
    return Clue(True, "NCCL_NVLS_ENABLE is 0") if debug.variables.get("NCCL_NVLS_ENABLE") == "0" else None
