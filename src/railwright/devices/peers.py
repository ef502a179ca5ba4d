"""The port description that says what a cable leads to."""

import re

from railwright.devices.model import Peer

_DESCRIPTION = re.compile(r"to ([\w.-]+) ([\w./:-]+)", re.ASCII)


def describe(device: str, port: str) -> str:
    return f"to {device} {port}"


def described_peer(description: str) -> Peer | None:
    match = _DESCRIPTION.fullmatch(description)
    return Peer(match[1], match[2]) if match else None
