"""Small models of whom each system lets in, written from the vendors' manuals. They share no code with the readers.

Each module has a `Switch`, and a `varied` that draws a config's management settings.
"""

import re
from ipaddress import IPv4Interface

PLACEHOLDER = re.compile(r"<[a-z-]+>")
KEY = "AAAAC3NzaC1lZDI1NTE5"


class Gate:
    """Operators keep the passwords, keys and certificates that they have, and get no new ones."""

    def paste(self, lines):
        """Yields each line after which the running config may have changed. A line with a placeholder fails."""
        raise NotImplementedError

    def ways_in(self, source):
        """What a new connection from an address gets, on whichever port: `login NAME`, `configure NAME`, or an API."""
        raise NotImplementedError


def port_answers(address, gateway, source):
    """A management port answers its own subnet, and others through its gateway. DHCP gives it both."""
    return address == "dhcp" or (bool(address) and (bool(gateway) or source in IPv4Interface(address).network))


def management_port(rng):
    """Its address, or None if the switch is managed in-band, and its gateway."""
    common = ("172.16.0.5/16", "172.16.0.1")
    others = [("172.16.0.5/24", "172.16.0.1"), ("172.16.0.5/24", None), ("192.168.7.5/24", "192.168.7.1"), (None, None)]
    return rng.choice([common, common, common, *others])


def some(rng, *blocks, share=0.4):
    return [block for block in blocks if rng.random() < share]
