"""One module per transport: its settings, and the defaults that follow from a network. Registered below."""

from typing import Annotated, get_args

from railwright.fabric.transports.base import PacketTransport
from railwright.fabric.transports.ideal import Ideal
from railwright.fabric.transports.infiniband import InfiniBand
from railwright.fabric.transports.roce import Roce
from railwright.fabric.transports.scheduled import Scheduled
from railwright.fabric.transports.srd import Srd
from railwright.fabric.transports.tcp import Tcp
from railwright.fabric.transports.ttpoe import Ttpoe
from railwright.fabric.transports.uet import Uet
from railwright.settings import ByKind

Transport = Annotated[Roce | InfiniBand | Uet | Scheduled | Srd | Ttpoe | Tcp | Ideal, ByKind]

REAL_TRANSPORTS: dict[str, type[PacketTransport]] = {
    each.model_fields["kind"].default: each
    for each in get_args(get_args(Transport)[0])
    if issubclass(each, PacketTransport)
}

__all__ = ["REAL_TRANSPORTS", "Ideal", "InfiniBand", "Roce", "Scheduled", "Srd", "Tcp", "Transport", "Ttpoe", "Uet"]
