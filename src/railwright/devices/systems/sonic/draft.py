"""A config_db.json as it is being written."""

import json
from collections import defaultdict
from dataclasses import replace

from railwright.devices.system import Written
from railwright.devices.systems.drafts import Draft
from railwright.devices.systems.sonic.panel import Database, Rows


class TableDraft(Draft):
    def __init__(self, factory: Database) -> None:
        super().__init__()
        self.factory = factory
        self.tables: dict[str, Rows] = defaultdict(dict)
        self.routing = ""

    def put(self, table: str, key: str, fields: dict[str, object] | None = None, /, **more: object) -> None:
        """Adds fields to a row, as the text or lists of text that the database holds. None is left out."""
        row = self.tables[table].setdefault(key, {})
        for name, value in ((fields | more) if fields else more).items():
            if value is not None:
                row[name] = value if isinstance(value, str | list) else str(value).lower()

    def put_shared(self, table: str, port: str, rows: Rows) -> None:
        """A port's rows, by the rest of their keys. They are text already and other ports share them, so they stay."""
        self.tables[table].update({port + suffix: row for suffix, row in rows.items()})

    def written(self) -> Written:
        """A row to a line, which keeps the file short and its diffs plain."""
        tables = (f"  {json.dumps(name)}: {_table_text(rows)}" for name, rows in sorted(self.tables.items()) if rows)
        self.lines = ["{", ",\n".join(tables), "}"]
        return replace(super().written(), routing=self.routing)


def _table_text(rows: Rows) -> str:
    """One call for all rows is much quicker than one each. JSON escapes any line end or tab inside a string."""
    text = json.dumps(rows, separators=(",\t", ": "))[1:-1].replace("},\t", "},\n    ").replace(",\t", ", ")
    return f"{{\n    {text}\n  }}"
