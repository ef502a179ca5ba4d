"""Everything that must be bought for a fabric."""

from dataclasses import dataclass

from railwright.cancellation import checkpoint
from railwright.catalog import Medium, Nic, Switch
from railwright.costing.bill import Biller, Item, management_tiers
from railwright.costing.cabling import Cabling, cable
from railwright.costing.settings import Costing, OwnParts, part_of
from railwright.errors import InputError, nearest, under
from railwright.fabric.network import Fabric
from railwright.fabric.settings import Networks
from railwright.wording import listed

MIN_MANAGEMENT_PORTS = 8


@dataclass(frozen=True)
class Procurement:
    """By the name of the network."""

    cabling: dict[str, Cabling]
    items: dict[str, list[Item]]
    management: tuple[list[int], int] | None
    """Its switches per tier, and its cables."""
    final_cabling: dict[str, Cabling]
    """After the last phase."""


def procure(
    fabric: Fabric, networks: Networks, own: OwnParts, costing: Costing, final_cabling: dict[str, Cabling] | None = None
) -> Procurement:
    """`final_cabling`, from another phase of this fabric, saves choosing the media again."""
    media = own.media()
    biller = Biller(costing, media)
    final_cabling = dict(final_cabling or {})
    cabling = {}
    items = {}
    management = None
    for network in fabric.scale_out:
        checkpoint()
        if network.name not in final_cabling:
            link = networks.named()[network.name].link
            with under("networks", network.name, "link"):
                chosen = cable(network.final, link, media)
            if link.trunks:
                chosen = chosen.with_trunks(network.final, fabric.final.layout, media)
            final_cabling[network.name] = chosen
        final = final_cabling[network.name]
        cabling[network.name] = final.in_phase(network.phase) if network.phase else final
        checkpoint()
        items[network.name] = list(biller.network(fabric, network, cabling[network.name]))
    if networks.management:
        switch = networks.management.switch
        if switch.ports < MIN_MANAGEMENT_PORTS:
            cause = f"must be at least {MIN_MANAGEMENT_PORTS}, not {switch.ports}"
            raise InputError(cause, key=("networks", "management", "switch", "ports"))
        if switch.protocol == "infiniband":
            raise InputError("management ports need an Ethernet switch", key=("networks", "management", "switch"))
        management = management_tiers(fabric, switch.ports)
        items["management"] = list(biller.management(switch, *management))
    _check_part_names(own, costing, {item.part.lower() for bill in items.values() for item in bill})
    return Procurement(cabling, items, management, final_cabling)


def _check_part_names(own: OwnParts, costing: Costing, billed: set[str]) -> None:
    names = [name.lower() for kind in (Switch, Nic, Medium) for name in (*getattr(own, kind.section), *kind.names())]
    names += sorted(billed - set(names))
    for key in ("quotes", "part_numbers"):
        for name in getattr(costing, key):
            if name.lower() not in names and part_of(name) not in names:
                # A quote usually has the maker's name for a part, such as SN5600.
                found = [each for kind in (Switch, Nic, Medium) for each in kind.matching(name) if each in billed]
                advice = f"Did you mean {listed(found, 'or')}?" if found else nearest(part_of(name), names)
                raise InputError(f"there is no such part. {advice}", key=("costing", key, name))
