"""The bill of materials, for a vendor."""

from railwright.exporters.base import Export
from railwright.formats.table import table_text
from railwright.planning.records import Planned

_COLUMNS = ["network", "category", "part", "description", "quantity", "spares", "unit_cost_usd", "cost_usd"]
_COLUMNS += ["price_basis", "unit_power_w", "power_w"]


def export(planned: Planned) -> Export:
    columns = [[getattr(line, key) for line in planned.bom] for key in _COLUMNS]
    return Export({"bom.csv": table_text(_COLUMNS, [columns])}, fixed_names=True)
