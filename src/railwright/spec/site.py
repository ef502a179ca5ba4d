"""The `site` block: what is the operator's own, and changes no simulation."""

from ipaddress import IPv4Address, IPv4Network
from typing import Annotated, Literal

from pydantic import Field

from railwright.settings import InputFile, Settings
from railwright.spec.policy import Policy

Word = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$")]
"""Safe in any config or command."""
PublicKey = Annotated[str, Field(pattern=r"^(ssh|ecdsa)-[a-z0-9-]+ [A-Za-z0-9+/]+={0,2}( [A-Za-z0-9_.@-]+)?$")]
Api = Literal["gnmi", "netconf", "restconf", "rest"]


class Dscp(Settings):
    """How hosts label packets."""

    roce: int = Field(26, ge=0, le=63)
    """Data, which switches put on the transport's `priority`."""
    cnp: int = Field(48, ge=0, le=63)
    """Congestion feedback, which they put on priority 6."""


class ManagementPlane(Settings):
    """How switches are reached."""

    network: IPv4Network = IPv4Network("172.16.0.0/16")
    """Switches take their addresses from it, and its first address is their gateway."""
    sources: list[IPv4Network] = Field(default_factory=list)
    """Other networks from which switches may be managed."""
    apis: list[Api] | None = None
    """The APIs in use. `export` turns on just these, by default `gnmi`, and `audit` reports any other."""
    gnmi_port: int = Field(50123, ge=1024, le=65535)
    """Where gNMI listens."""
    user: Word = "netops"
    """The account that operators log in to."""
    ssh_keys: list[PublicKey] = Field(default_factory=list)
    """Its public keys."""
    certificate: Word = "switch"
    """The name under which each switch holds its certificate and key."""
    authority: Word = "site-ca"
    """The name under which each switch holds the certificate that clients' are checked against."""
    ntp: list[IPv4Address] = Field(default_factory=list)
    """Time servers."""
    syslog: list[IPv4Address] = Field(default_factory=list)
    """Log servers."""


class Site(Settings):
    """The operator's names, addresses, management settings and hardware."""

    dscp: Dscp = Dscp()
    """How hosts label packets."""
    management: ManagementPlane = ManagementPlane()
    """How switches are reached."""
    models: dict[Word, Word] = Field(default_factory=dict)
    """The hardware model of each role, such as `leaf: Mellanox-SN5600-V256`."""
    cumulus_version: str = Field("5.13", pattern=r"^5\.[0-9]{1,2}(\.[0-9]{1,2})?$")
    """NVUE's keys differ between releases. Write it in quotes."""
    factory_configs: dict[Word, InputFile] = Field(default_factory=dict)
    """For each role, the config_db.json that a SONiC switch came with, onto which its settings are merged."""
    audit: Policy = Policy()
    """What `audit` holds configs to."""
