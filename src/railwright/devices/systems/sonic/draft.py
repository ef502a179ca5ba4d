"""A config_db.json as it is being written."""

import json
from collections import defaultdict

from railwright.devices.system import Written
from railwright.devices.systems.drafts import Draft
from railwright.devices.systems.sonic.panel import Database, Rows


class TableDraft(Draft):
    def __init__(self, factory: Database) -> None:
        super().__init__()
        self.factory = factory
        self.tables: dict[str, Rows] = defaultdict(dict)
        profiles = factory.get("BUFFER_PROFILE", {}).values()
        self._brackets = any(str(profile.get("pool")).startswith("[") for profile in profiles)

    def put(self, table: str, key: str, fields: dict[str, object] | None = None, /, **more: object) -> None:
        """Adds fields to a row, as the text or lists of text that the database holds. None is left out."""
        row = self.tables[table].setdefault(key, {})
        for name, value in ((fields | more) if fields else more).items():
            if value is not None:
                row[name] = value if isinstance(value, str | list) else str(value).lower()

    def reference(self, table: str, name: str) -> str:
        """In the factory's style."""
        return f"[{table}|{name}]" if self._brackets else name

    def written(self) -> Written:
        """A row to a line, which keeps the file short and its diffs plain."""
        tables = (
            f"  {json.dumps(name)}: {{\n"
            + ",\n".join(f"    {json.dumps(key)}: {json.dumps(row)}" for key, row in rows.items())
            + "\n  }"
            for name, rows in sorted(self.tables.items())
            if rows
        )
        self.lines = ["{", ",\n".join(tables), "}"]
        return super().written()
