"""What holds on each port of a SONiC switch, from its maps, queues, buffer profiles and watchdog."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeVar, cast

from railwright.devices.model import PRIORITIES, Ecn, Qos, RateLimit
from railwright.devices.systems import values
from railwright.devices.systems.ranges import expand
from railwright.devices.systems.sonic.schema import QOS_TABLES
from railwright.devices.systems.sonic.tables import ABSENT, Fields, Place, Row, Section, Source, Table, Tables, whole

_MARKS_GREEN = dict.fromkeys(("ecn_all", "ecn_green", "ecn_green_yellow", "ecn_green_red"), True) | dict.fromkeys(
    ("ecn_none", "ecn_yellow", "ecn_red", "ecn_yellow_red"), False
)
_IS_STRICT = {"strict": True, "dwrr": False, "wrr": False}
_BREAKS_PAUSES = {"drop": True, "forward": True, "alert": False}
_QUEUES = 32
_Read = TypeVar("_Read")


@lru_cache(256)
def priorities(text: str) -> frozenset[int]:
    if not (listed := frozenset(expand(text, _QUEUES))) <= PRIORITIES:
        raise ValueError("no such priority")
    return listed


@lru_cache(256)
def _indices(text: str) -> tuple[int, ...]:
    return tuple(expand(text, _QUEUES))


def by_port(table: Table) -> dict[str, Row]:
    """Older releases list several ports in one key."""
    return {port: row for key, row in table.items() for port in key.split(",")}


class PortUse(NamedTuple):
    name: str
    line: int
    enabled: bool
    has_no_cable: bool
    """Its length is 0 m."""


class SwitchQos(NamedTuple):
    by_port: dict[str, Qos]
    pool: str | None
    """The one that lossless profiles draw on."""
    pool_bytes: int | None
    used_names: frozenset[str]
    rejected: dict[Place, int]


def read_qos(tables: Tables, ports: tuple[PortUse, ...]) -> SwitchQos:
    found = _read_alike(tuple(tables.sources[name] for name in QOS_TABLES if name in tables), ports)
    tables.rejected |= found.rejected
    return found


@lru_cache(16)
def _read_alike(sources: tuple[Source, ...], ports: tuple[PortUse, ...]) -> SwitchQos:
    """Many switches of a fabric have the same QoS on the same lines."""
    tables = Tables(sources)
    reader = _QosReader(tables)
    found = {port.name: reader.of(port) for port in ports}
    lossless = {port.name: found[port.name] for port in ports if port.enabled and found[port.name].lossless}
    lacking = [name for name, qos in lossless.items() if qos.lacks_buffers]
    # Where no port has a profile, the switch has yet to work them out. It gives none to a port that is down.
    blamed = set(lacking) if len(lacking) < len(lossless) else set()
    for name, qos in found.items():
        if qos.lacks_buffers and name not in blamed:
            found[name] = replace(qos, lacks_buffers=False)
    return SwitchQos(found, reader.pool, reader.pool_bytes, frozenset(reader.used_names), tables.rejected)


class _Index:
    """A table of queues or priority groups, with keys such as `Ethernet0|3-4`. These hold most of a file's rows."""

    def __init__(self, section: Section | None) -> None:
        self.settings: dict[str, list[tuple[tuple[int, ...], Fields]]] = defaultdict(list)
        """By port, each row's indices and fields. They are equal for like ports."""
        self.keys: dict[str, list[str]] = defaultdict(list)
        self.bad_keys: list[str] = []
        for key, fields in (section.rows if section else {}).items():
            ports, _, indices = key.rpartition("|")
            try:
                setting = _indices(indices), fields
            except ValueError:
                self.bad_keys.append(key)
                continue
            # A chassis puts the line card and the chip before the port.
            for port in ports.rpartition("|")[2].split(","):
                self.settings[port].append(setting)
                self.keys[port].append(key)


_index = lru_cache(16)(_Index)


class _Indexed:
    """An index in one file."""

    def __init__(self, tables: Tables, name: str) -> None:
        self._tables, self._name = tables, name
        self._index = _index(tables.sources[name].section if name in tables else None)
        for key in self._index.bad_keys:
            tables.row(name, key).reject()

    def settings(self, port: str) -> list[tuple[tuple[int, ...], Fields]]:
        return self._index.settings.get(port, [])

    def rows(self, port: str) -> dict[int, Row]:
        """By index."""
        listed = zip(self._index.keys.get(port, ()), self.settings(port), strict=True)
        return {index: self._tables.row(self._name, key) for key, (indices, _) in listed for index in indices}


@dataclass(frozen=True)
class _Classes:
    dscp_priority: Mapping[int, int] | None
    queue_of: Mapping[int, int]
    """By priority."""
    class_of: Mapping[int, int]
    """A traffic class that leads to each priority."""


@dataclass(frozen=True)
class _Buffer:
    name: str = ""
    headroom_bytes: int | None = None
    alpha: float | None = None
    pause_bytes: int | None = None
    headroom_line: int = 0
    pause_line: int = 0


class _QosReader:
    def __init__(self, tables: Tables) -> None:
        self.pool_bytes: int | None = None
        """Of the pool that the lossless profiles read so far draw on."""
        self.pool: str | None = None
        self.used_names: set[str] = set()
        self._tables = tables
        self._alike: dict[str, Qos] = {}
        self._last: tuple[object, Qos] = None, Qos()
        self._maps = by_port(tables["PORT_QOS_MAP"])
        self._watchdogs = by_port(tables["PFC_WD"] or tables["PFC_WD_TABLE"])
        self._queues = _Indexed(tables, "QUEUE")
        self._groups = _Indexed(tables, "BUFFER_PG")
        self._known: dict[tuple[object, ...], Any] = {}

    def _once(self, read: Callable[..., _Read], *names: Hashable) -> _Read:
        """A cache of bound methods would keep the reader, and so the whole file, until the next collection."""
        if (key := (read.__name__, *names)) not in self._known:
            self._known[key] = read(*names)
        return cast("_Read", self._known[key])

    def of(self, use: PortUse) -> Qos:
        port = use.name
        maps, watchdog = self._maps.get(port, ABSENT), self._watchdogs.get(port, ABSENT)
        qos, line = self._shared(port, maps, watchdog, use.has_no_cable), maps.line or use.line
        lines = {"lossless": maps.line_of("pfc_enable") or line, "watchdog_s": watchdog.line or line}
        if unmarked := qos.lossless.difference(qos.ecn):
            lines["ecn"] = self._queues.rows(port).get(min(unmarked), ABSENT).line or line
        return qos.changed(line=line, lines={**qos.lines, **lines})

    def _shared(self, port: str, maps: Row, watchdog: Row, has_no_cable: bool) -> Qos:
        """Most ports are like the one before, which is quicker to tell than which other they are like."""
        queues, groups = self._queues, self._groups
        own = maps.fields, bool(watchdog), watchdog.fields, queues.settings(port), groups.settings(port), has_no_cable
        if own != self._last[0]:
            if (key := repr(own)) in self._alike:
                qos = self._alike[key]
            else:
                rejected = len(self._tables.rejected)
                qos = self._read(maps, watchdog, queues.rows(port), groups.rows(port), has_no_cable)
                if len(self._tables.rejected) > rejected:  # A like port has the same fault on lines of its own.
                    return qos
                self._alike[key] = qos
            self._last = own, qos
        return self._last[1]

    def _read(self, maps: Row, watchdog: Row, rows: dict[int, Row], groups: dict[int, Row], has_no_cable: bool) -> Qos:
        """With only the lines that like ports share."""
        lossless = maps.parsed("pfc_enable", priorities) or frozenset()
        trusting = maps if maps.reference("dscp_to_tc_map") else self._maps.get("global", ABSENT)
        dscp_map = self._named(trusting, "dscp_to_tc_map", "DSCP_TO_TC_MAP")
        group_map = self._named(maps, "tc_to_pg_map", "TC_TO_PRIORITY_GROUP_MAP")
        queue_map = self._named(maps, "tc_to_queue_map", "TC_TO_QUEUE_MAP")
        lacks_groups = not group_map and self._once(self._is_bound, "tc_to_pg_map")
        classes = self._once(self._read_classes, dscp_map, None if lacks_groups else group_map, queue_map, lossless)
        untrusting: Literal["none"] | None = "none" if self._once(self._is_bound, "dscp_to_tc_map") else None
        queues = {priority: rows[queue] for priority, queue in classes.queue_of.items() if queue in rows}
        shares = {
            priority: self._once(self._read_share, row.reference("scheduler")) for priority, row in queues.items()
        }
        marking = {key: self._once(self._read_ecn, row.reference("wred_profile")) for key, row in queues.items()}
        buffer = self._smallest_buffer(groups, lossless)
        self._check_pauses(maps, "pfc_to_queue_map", "MAP_PFC_PRIORITY_TO_QUEUE", lossless, classes.queue_of)
        self._check_pauses(maps, "pfc_to_pg_map", "PFC_PRIORITY_TO_PRIORITY_GROUP_MAP", lossless, {})
        names = {f"class {priority}": str(tc) for priority, tc in classes.class_of.items()}
        names |= {f"QUEUE {priority}": str(queue) for priority, queue in classes.queue_of.items()}
        for table, indexed in (("QUEUE", queues), ("BUFFER_PG", groups)):
            names |= {f"{table} {index}": row.key.rpartition("|")[2] for index, row in indexed.items()}
        if "pfcwd_sw_enable" in maps.fields:
            names["watched"] = maps.text("pfcwd_sw_enable")
        return Qos(
            lossless=lossless,
            watchdog_s=_watchdog_s(watchdog, maps, lossless),
            trust="dscp" if dscp_map else "cos" if maps.reference("dot1p_to_tc_map") else untrusting,
            dscp_priority=classes.dscp_priority,
            ecn={priority: ecn for priority, ecn in marking.items() if ecn},
            # A length of 0 m tells the buffer manager to give the port no lossless buffer.
            headroom_bytes=(buffer.headroom_bytes or 0) if lossless and has_no_cable else buffer.headroom_bytes,
            lacks_buffers=not all(self._has_profile(groups.get(priority, ABSENT)) for priority in lossless),
            limits=tuple(self._limits(maps, queues)),
            pause_alpha=buffer.alpha,
            pause_bytes=buffer.pause_bytes,
            strict=frozenset(priority for priority, share in shares.items() if share == 0),
            weights={priority: share for priority, share in shares.items() if share},
            names=names | {"dscp_map": dscp_map, "profile": buffer.name},
            lines=values.set_lines(
                dscp_priority=self._tables["DSCP_TO_TC_MAP"][dscp_map].line,
                headroom_bytes=buffer.headroom_line,
                pause_alpha=buffer.pause_line,
                pause_bytes=buffer.pause_line,
            ),
            dscp_lines=self._once(self._dscp_lines, dscp_map),
        )

    def _named(self, row: Row, field: str, table: str) -> str:
        """orchagent applies nothing of a row that names what does not exist. A fragment may lack the whole table."""
        name = row.reference(field)
        if name and table in self._tables and name not in self._tables.fields(table):
            row.reject(field)
        return name

    def _is_bound(self, field: str) -> bool:
        """Whether any port has such a map. If none has, the edition may have defaults that the file does not show."""
        return any(field in row.fields for row in self._maps.values())

    def _check_pauses(
        self, maps: Row, field: str, table: str, lossless: frozenset[int], expected: Mapping[int, int]
    ) -> None:
        """The model has a pause stop the queue, and come from the group, that holds its own priority."""
        mapped = self._once(self._numbers, table, self._named(maps, field, table))
        for priority in lossless.intersection(mapped):
            if mapped[priority] != expected.get(priority, priority):
                maps.reject(field)

    def _has_profile(self, group: Row) -> bool:
        """NULL asks the dynamic buffer manager to work one out."""
        name = group.reference("profile")
        return name == "NULL" or name in self._tables.fields("BUFFER_PROFILE")

    def _limits(self, maps: Row, queues: dict[int, Row]) -> Iterator[RateLimit]:
        for priority, row in ((None, maps), *queues.items()):
            scheduler = self._tables["SCHEDULER"][self._named(row, "scheduler", "SCHEDULER")]
            if not (rate := scheduler.number("pir")):
                continue
            if scheduler.text("meter_type", "bytes").lower() == "bytes":
                yield RateLimit(bps=8.0 * rate, priority=priority, line=scheduler.line_of("pir"))
            else:
                scheduler.reject("pir")

    def _dscp_lines(self, name: str) -> dict[int, int]:
        row = self._tables["DSCP_TO_TC_MAP"][name]
        if row.is_one_line:
            return {}
        return {int(key): row.line_of(key) for key in row.fields if key.isdecimal() and len(key) < 3}

    def _numbers(self, table: str, name: str) -> dict[int, int]:
        self.used_names.add(name)
        row = self._tables[table][name]
        pairs = ((key, row.number(key)) for key in row.fields if key.isdecimal() and len(key) < 3)
        return {int(key): value for key, value in pairs if value is not None}

    def _read_classes(self, dscp_map: str, group_map: str | None, queue_map: str, lossless: frozenset[int]) -> _Classes:
        """`group_map` is None for a port that lacks one, where every class falls into group 0."""
        groups: dict[int, int] = {}
        if group_map is not None:
            groups = self._numbers("TC_TO_PRIORITY_GROUP_MAP", group_map) or {tc: tc for tc in PRIORITIES}
        queues = self._numbers("TC_TO_QUEUE_MAP", queue_map) or {tc: tc for tc in PRIORITIES}
        priority_of = {}
        queue_of = {priority: priority for priority in sorted(PRIORITIES)}
        for tc in sorted(groups.keys() | queues.keys(), reverse=True):
            group, queue = groups.get(tc, 0), queues.get(tc, 0)
            if group in lossless:
                priority_of[tc] = group
                queue_of[group] = queues.get(group, queue) if groups.get(group) == group else queue
            elif queue not in lossless and queue in PRIORITIES:
                priority_of[tc] = queue
        class_of = {priority: tc for tc, priority in priority_of.items()} | {
            p: p for p, q in priority_of.items() if p == q
        }
        if not (listed := self._numbers("DSCP_TO_TC_MAP", dscp_map)):
            return _Classes(None, queue_of, class_of)
        classes = ((dscp, listed.get(dscp, 0)) for dscp in range(64))
        return _Classes({dscp: priority_of[tc] for dscp, tc in classes if tc in priority_of}, queue_of, class_of)

    def _read_ecn(self, name: str) -> Ecn | None:
        self.used_names.add(name)
        row = self._tables["WRED_PROFILE"][name]
        if not row.choice("ecn", _MARKS_GREEN) or not row.is_true("wred_green_enable"):
            return None
        percent = row.number("green_drop_probability")
        fields = {"kmin": "green_min_threshold", "kmax": "green_max_threshold", "pmax": "green_drop_probability"}
        return Ecn(
            kmin=row.number(fields["kmin"]),
            kmax=row.number(fields["kmax"]),
            pmax=1 if percent is None else percent / 100,
            line=row.line,
            lines={name: row.line_of(field) for name, field in fields.items()},
        )

    def _read_share(self, name: str) -> int | None:
        """A scheduler's weight, or 0 if it is strict."""
        row = self._tables["SCHEDULER"][name]
        return 0 if row.choice("type", _IS_STRICT) else row.number("weight") or None

    def _smallest_buffer(self, groups: dict[int, Row], lossless: frozenset[int]) -> _Buffer:
        buffers = [
            self._once(self._read_buffer, groups.get(priority, ABSENT).reference("profile"))
            for priority in sorted(lossless)
        ]
        return min(buffers, key=lambda one: (one.headroom_bytes is None, one.headroom_bytes), default=_Buffer())

    def _read_buffer(self, name: str) -> _Buffer:
        """With no profile, or one whose headroom is dynamic, the switch works out the sizes as it runs."""
        if not (row := self._tables["BUFFER_PROFILE"][name]):
            return _Buffer()
        pool = self._tables["BUFFER_POOL"][row.reference("pool")].number("size")
        self.pool, self.pool_bytes = self.pool or row.reference("pool"), self.pool_bytes or pool
        alpha = row.parsed("dynamic_th", _alpha)
        fixed = "xoff" in row.fields or row.text("headroom_type") != "dynamic"
        return _Buffer(
            name=name,
            headroom_bytes=(row.number("xoff") if "xoff" in row.fields else 0) if fixed else None,
            alpha=alpha,
            pause_bytes=round(pool * alpha / (1 + alpha)) if pool and alpha else row.number("static_th"),
            headroom_line=row.line_of("xoff"),
            pause_line=row.line_of("dynamic_th" if alpha else "static_th"),
        )


def _alpha(exponent: str) -> float:
    if abs(int(exponent)) > 16:
        raise ValueError("out of range")
    return float(2.0 ** int(exponent))


def _watchdog_s(watchdog: Row, maps: Row, lossless: frozenset[int]) -> float | None:
    watched = maps.parsed("pfcwd_sw_enable", priorities)
    only_alerts = watchdog.choice("action", _BREAKS_PAUSES) is False
    if not watchdog or only_alerts or (watched is not None and not lossless <= watched):
        return 0
    milliseconds = watchdog.parsed("detection_time", whole)
    return milliseconds / 1000 if milliseconds else None
