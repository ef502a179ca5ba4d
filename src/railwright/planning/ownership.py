"""What the networks cost over their life: the purchase, and then support, licences, energy and failed optics."""

from collections.abc import Iterable, Sequence

from railwright.catalog import Reliability, Upkeep
from railwright.catalog.records import records
from railwright.design.design import Design
from railwright.fabric.network import Fabric
from railwright.planning.records import HOURS_PER_YEAR, BillLine, Ownership


def energy_kwh_per_year(design: Design, power_w: float) -> float:
    return power_w / 1000 * HOURS_PER_YEAR * design.costing.pue


def units_paid_for(design: Design, line: BillLine) -> float:
    """How many times a part's price is paid over the life: to buy it, as support, and for failures."""
    return line.quantity + _support_units(design, design.costing.upkeep, line) + _replacements(design, line)


def _support_units(design: Design, upkeep: Upkeep, line: BillLine) -> float:
    return design.costing.years * upkeep.support * line.installed if line.category in ("switch", "nic") else 0


def _failures(design: Design, line: BillLine) -> float:
    mtbf_s = (design.reliability or Reliability.named("published")).optic_mtbf
    if line.category != "transceiver" or not mtbf_s:
        return 0
    return line.installed * design.costing.years * HOURS_PER_YEAR * 3600 / mtbf_s


def _replacements(design: Design, line: BillLine) -> float:
    return max(_failures(design, line) - line.spares, 0)


def ownership_of(design: Design, fabric: Fabric, bom: Sequence[BillLine]) -> Ownership:
    costing, settings = design.costing, design.networks.named()
    on_infiniband = [each for each in fabric.scale_out if settings[each.name].protocol == "infiniband"]
    names = {each.name for each in on_infiniband}
    switches = sum(line.installed for line in bom if line.category == "switch" and line.network not in names)
    adapters = sum(each.graph.hosts for each in on_infiniband)
    failed = sum(_failures(design, line) for line in bom)
    replacements = [_replacements(design, line) for line in bom]
    energy_usd = costing.years * energy_kwh_per_year(design, sum(line.power_w for line in bom)) * costing.usd_per_kwh

    def priced(end: int | None) -> Ownership:
        """With every price at its likely value, or at one `end` of its range."""
        upkeep = _at_end(costing.upkeep, end)
        unit_usd = [line.unit_cost_usd if end is None else line.unit_cost_range_usd[end] for line in bom]

        def usd(units: Iterable[float]) -> float:
            return sum(count * each for count, each in zip(units, unit_usd, strict=True))

        licences_usd = switches * upkeep.switch_licence_usd + adapters * upkeep.adapter_licence_usd
        return Ownership(
            years=costing.years,
            purchase_usd=usd(line.quantity for line in bom),
            support_usd=usd(_support_units(design, upkeep, line) for line in bom),
            licences_usd=costing.years * licences_usd,
            energy_usd=energy_usd,
            failed_optics=failed,
            failed_optics_usd=usd(replacements) + failed * upkeep.repair_usd,
        )

    return priced(None).model_copy(update={"total_range_usd": (priced(0).total_usd, priced(1).total_usd)})


def _at_end(upkeep: Upkeep, end: int | None) -> Upkeep:
    """A figure that the design changes has no range."""
    if end is None or upkeep.base is None:
        return upkeep
    figures = records(upkeep.section)[upkeep.base].figures.items()
    return upkeep.model_copy(
        update={key: each.range[end] for key, each in figures if each.range and each.value == upkeep.figure(key)}
    )
