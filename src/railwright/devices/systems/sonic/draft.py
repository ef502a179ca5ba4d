"""A config_db.json as it is being written."""

from collections import defaultdict

from railwright.devices.systems.sonic.panel import Database, Rows


class Draft:
    def __init__(self, factory: Database) -> None:
        self.factory = factory
        self.tables: dict[str, Rows] = defaultdict(dict)
        self.cannot_express: list[str] = []
        self.to_supply: list[str] = []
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
