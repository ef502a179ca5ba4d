"""Route maps and their lists, as the commands that frrcfgd makes of their tables."""

from railwright.devices.systems.frr.grammar import GRAMMAR
from railwright.devices.systems.ios.grammar import Grammar
from railwright.devices.systems.ios.parser import Parsed
from railwright.devices.systems.ios.statements import Statement
from railwright.devices.systems.limits import Budget
from railwright.devices.systems.sonic.schema import SCHEMAS
from railwright.devices.systems.sonic.tables import Row, Tables

_COMMANDS = {
    "match_ipv6_prefix_set": "match ipv6 address prefix-list {}",
    "match_community": "match community {}",
    "match_as_path": "match as-path {}",
    "match_protocol": "match source-protocol {}",
    "match_interface": "match interface {}",
    "match_tag": "match tag {}",
    "call_route_map": "call {}",
    "set_local_pref": "set local-preference {}",
    "set_med": "set metric {}",
    "set_asn_list": "set as-path prepend {}",
    "set_community_inline": "set community {}",
}
_BEYOND = "?"
"""In place of what the model lacks. No list or clause takes it, so the policy is unknown there."""
_MOST_REPEATS = 10


class PolicyCommands:
    """Typed into FRR's grammar, each on the line of the field that it comes from."""

    def __init__(self, budget: Budget) -> None:
        self.parsed = Parsed(Statement(1, on=True, section=True), [], budget)
        self._fields: dict[int, tuple[Row, str | None]] = {}

    def add(self, row: Row, field: str | None, text: str, *inside: tuple[str | None, str]) -> None:
        """`inside` has the fields and commands of the section that it opens."""
        if opened := self._type(GRAMMAR, self.parsed.root, row, field, text):
            for each, command in inside:
                if not self._type(*opened, row, each, command):
                    self._type(*opened, row, each, f"match {_BEYOND}")

    def _type(
        self, mode: Grammar | None, section: Statement, row: Row, field: str | None, text: str
    ) -> tuple[Grammar | None, Statement] | None:
        command = mode.command(" ".join(text.split())) if mode else None
        if not command or not command.name:
            row.reject(field)
            return None
        line = row.line if field is None else row.line_of(field)
        self._fields[line] = row, field
        return command.inner, section.take(command, line)[0]

    def reject_unread(self, tables: Tables) -> None:
        """Once the policies that are in use have been read."""
        for line in self.parsed.unread.intersection(self._fields).difference(tables.rejected.values()):
            row, field = self._fields[line]
            row.reject(field)


def add_policies(commands: PolicyCommands, tables: Tables) -> None:
    sets = tables["PREFIX_SET"]
    for key, row in tables["PREFIX"].items():
        name, *number, prefix, lengths = key.split("|") if key.count("|") in (2, 3) else (key, _BEYOND, "")
        if sets[name] and not _is_ipv6(sets[name]):
            entry = _BEYOND if _has_unknown(row) else f"{prefix} {_bounds(lengths)}"
            sequence = f"seq {number[0]}" if number else ""
            commands.add(row, None, f"ip prefix-list {name} {sequence} {row.text('action', 'permit')} {entry}")
    for name, row in tables["COMMUNITY_SET"].items():
        members = [_BEYOND] if _has_unknown(row) else row.items("community_member")
        kind = row.text("set_type", "standard").lower()
        if row.choice("match_action", {"all": True, "any": False}):
            members = [" ".join(members)]
        for entry in members:
            commands.add(row, "community_member", f"bgp community-list {kind} {name} permit {entry}")
    for name, row in tables["AS_PATH_SET"].items():
        members = [_BEYOND] if _has_unknown(row) else row.items("as_path_set_member")
        for member in members:
            commands.add(row, "as_path_set_member", f"bgp as-path access-list {name} permit {member}")
    for key, row in tables["ROUTE_MAP"].items():
        name, _, sequence = key.rpartition("|")
        if "route_operation" in row.fields:
            clause = [(field, text) for field in row.fields if (text := _in_clause(row, field, tables))]
            commands.add(row, "route_operation", f"route-map {name} {row.text('route_operation')} {sequence}", *clause)


def _has_unknown(row: Row) -> bool:
    schema = SCHEMAS[row.table]
    others = row.fields.keys() - schema.modelled - schema.harmless
    return any(row.text(field).lower() != schema.defaults.get(field) for field in others)


def _is_ipv6(prefix_set: Row) -> bool:
    return bool(prefix_set.choice("mode", {"ipv4": False, "ipv6": True}))


def _bounds(lengths: str) -> str:
    shortest, _, longest = lengths.partition("..")
    return "" if lengths == "exact" else f"ge {shortest} le {longest}"


def _in_clause(row: Row, field: str, tables: Tables) -> str:
    """Empty for a field that is harmless, or is part of another's command."""
    value, schema = " ".join(row.items(field)), SCHEMAS["ROUTE_MAP"]
    if field in _COMMANDS:
        return _COMMANDS[field].format(value)
    if field == "match_prefix_set":
        return f"match {'ipv6' if _is_ipv6(tables['PREFIX_SET'][value]) else 'ip'} address prefix-list {value}"
    if field == "set_asn":
        return f"set as-path prepend {value} repeat {min(row.number('set_repeat_asn') or 1, _MOST_REPEATS)}"
    if field == "set_metric" and row.text("set_metric_action", "METRIC_SET_VALUE") == "METRIC_SET_VALUE":
        return f"set metric {value}"
    if field in schema.harmless or field in ("route_operation", "set_repeat_asn"):
        return ""
    if field == "set_metric_action" and value == "METRIC_SET_VALUE":
        return ""
    row.reject(field)
    return f"{'set' if field.startswith('set_') else 'match'} {_BEYOND}"
