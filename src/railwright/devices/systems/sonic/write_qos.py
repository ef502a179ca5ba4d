"""SONiC's maps, queues and watchdog. Class, queue and priority have the same number throughout."""

import math
from collections.abc import Mapping
from dataclasses import replace

from railwright.devices.model import PRIORITIES, DeviceConfig, Ecn, Port, Qos
from railwright.devices.systems.drafts import whole_percent
from railwright.devices.systems.sonic.draft import TableDraft
from railwright.devices.systems.sonic.panel import Rows

SHORTEST_WATCHDOG_MS, _LONGEST_WATCHDOG_MS = 100, 5000
_SAME = {str(priority): str(priority) for priority in sorted(PRIORITIES)}


def write_qos(draft: TableDraft, device: DeviceConfig, ports: dict[str, Port]) -> None:
    profiles = _Profiles(draft, "ROCE" if device.declares_roce else "FABRIC")
    rows: dict[int, tuple[Rows, Rows]] = {}
    for name, port in ports.items():
        qos = port.qos
        if id(qos) not in rows:
            rows[id(qos)] = {"": _maps(profiles, qos)}, _queues(draft, profiles, qos)
        maps, queues = rows[id(qos)]
        draft.put_shared("PORT_QOS_MAP", name, maps)
        draft.put_shared("QUEUE", name, queues)
        if qos.lossless and qos.watchdog_s != 0:
            _write_watchdog(draft, name, qos.watchdog_s or 0.2)
        if qos.global_pause:
            draft.cannot_express.append("SONiC has no setting for link-level pause, so these switches drop packets.")


class _Profiles:
    """Rows with the same fields share a name."""

    def __init__(self, draft: TableDraft, stem: str) -> None:
        self._draft, self._stem = draft, stem
        self._known: dict[str, list[Mapping[str, object]]] = {}

    def reference(self, table: str, fields: Mapping[str, object]) -> str:
        known = self._known.setdefault(table, [])
        if fields not in known:
            known.append(fields)
        number = known.index(fields) + 1
        name = self._stem if number == 1 else f"{self._stem}_{number}"
        self._draft.tables[table].pop(name, None)
        self._draft.put(table, name, dict(fields))
        return name


def priority_list(priorities: frozenset[int]) -> str:
    return ",".join(map(str, sorted(priorities)))


def _maps(profiles: _Profiles, qos: Qos) -> dict[str, object]:
    maps: dict[str, object] = {}
    if qos.dscp_priority is not None:
        classes = {str(dscp): qos.dscp_priority.get(dscp, 0) for dscp in range(64)}
        maps["dscp_to_tc_map"] = profiles.reference("DSCP_TO_TC_MAP", classes)
    lossy_group = min(PRIORITIES - qos.lossless, default=0)
    groups = {str(tc): tc if tc in qos.lossless else lossy_group for tc in sorted(PRIORITIES)}
    maps["tc_to_queue_map"] = profiles.reference("TC_TO_QUEUE_MAP", _SAME)
    maps["tc_to_pg_map"] = profiles.reference("TC_TO_PRIORITY_GROUP_MAP", groups)
    if qos.lossless:
        maps["pfc_to_queue_map"] = profiles.reference("MAP_PFC_PRIORITY_TO_QUEUE", _SAME)
        maps["pfc_enable"] = priority_list(qos.lossless)
        if qos.watchdog_s != 0:
            maps["pfcwd_sw_enable"] = priority_list(qos.lossless)
    return maps


def wred_fields(ecn: Ecn) -> dict[str, object]:
    fields: dict[str, object] = {"ecn": "ecn_all"}
    for colour in ("green", "yellow", "red"):
        fields |= {
            f"wred_{colour}_enable": "true",
            f"{colour}_min_threshold": None if ecn.kmin is None else round(ecn.kmin),
            f"{colour}_max_threshold": None if ecn.kmax is None else round(ecn.kmax),
            f"{colour}_drop_probability": None if ecn.pmax is None else max(round(ecn.pmax * 100), 1),
        }
    return {name: value for name, value in fields.items() if value is not None}


def _queues(draft: TableDraft, profiles: _Profiles, qos: Qos) -> Rows:
    queues: dict[int, dict[str, object]] = {queue: {} for queue in sorted({*qos.strict, *qos.weights, *qos.ecn})}
    scale = min(100 / max(qos.weights.values(), default=1), 1)
    if scale < 1:
        draft.cannot_express.append("Queue weights are rounded to whole numbers up to 100.")
    for queue, weight in qos.weights.items():
        fields = {"type": "DWRR", "weight": max(round(weight * scale), 1)}
        queues[queue]["scheduler"] = profiles.reference("SCHEDULER", fields)
    for queue in sorted(qos.strict):
        queues[queue]["scheduler"] = profiles.reference("SCHEDULER", {"type": "STRICT"})
    for queue, ecn in qos.ecn.items():
        rounded = replace(ecn, pmax=whole_percent(draft, "SONiC", ecn.pmax) / 100)
        queues[queue]["wred_profile"] = profiles.reference("WRED_PROFILE", wred_fields(rounded))
    return {f"|{queue}": fields for queue, fields in queues.items()}


def watchdog_ms(timeout_s: float) -> int:
    return min(max(round(timeout_s * 1000), SHORTEST_WATCHDOG_MS), _LONGEST_WATCHDOG_MS)


def _write_watchdog(draft: TableDraft, port: str, timeout_s: float) -> None:
    milliseconds = watchdog_ms(timeout_s)
    if not math.isclose(milliseconds, timeout_s * 1000):
        draft.cannot_express.append(
            f"The PFC watchdog takes {SHORTEST_WATCHDOG_MS} to {_LONGEST_WATCHDOG_MS} whole ms:"
            f" {timeout_s * 1000:g} ms is {milliseconds} ms."
        )
    draft.put("PFC_WD", "GLOBAL", POLL_INTERVAL=SHORTEST_WATCHDOG_MS)
    draft.put("PFC_WD", port, action="drop", detection_time=milliseconds, restoration_time=milliseconds)
