"""Which port leads to a BGP neighbour."""

from collections.abc import Iterable
from ipaddress import IPv4Address

from railwright.devices.model import Port


class Subnets:
    def __init__(self, ports: Iterable[Port]) -> None:
        self._port_of: dict[tuple[int, int], str] = {}
        for port in ports:
            if port.address:
                host_bits = 32 - port.address.network.prefixlen
                self._port_of.setdefault((host_bits, int(port.address) >> host_bits), port.name)
        self._host_bits = sorted({bits for bits, _ in self._port_of})

    def reach(self, neighbour: str) -> tuple[str, IPv4Address | None]:
        """The port, or nothing if none leads there, and the address. An unnumbered neighbour is named by its port."""
        try:
            address = IPv4Address(neighbour)
        except ValueError:
            return neighbour, None
        subnets = ((bits, int(address) >> bits) for bits in self._host_bits)
        return next((self._port_of[subnet] for subnet in subnets if subnet in self._port_of), ""), address
