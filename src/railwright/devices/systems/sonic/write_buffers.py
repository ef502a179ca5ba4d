"""Pools and headroom. The factory's figures know the chip, so they go before the design's where both would do."""

import math
import re
from collections.abc import Iterator
from itertools import groupby

from railwright.devices.model import PRIORITIES, DeviceConfig, Port
from railwright.devices.systems.ranges import condense
from railwright.devices.systems.sonic.draft import TableDraft

LOSSLESS_POOL = "ingress_lossless_pool"
XON_BYTES = 18_432
"""Two of the largest frames."""
_FACTORY_PROFILE = re.compile(r"pg_lossless_(\d{1,9})_(\d{1,6})m_profile", re.ASCII)


def write_buffers(draft: TableDraft, device: DeviceConfig, ports: dict[str, Port]) -> None:
    pool = _factory_pool(draft) or _write_pools(draft, device)
    lossy_in, lossy_out, lossless_out = (
        _factory_binding(draft, table, index) or draft.reference("BUFFER_PROFILE", usual)
        for table, index, usual in (
            ("BUFFER_PG", "0", "ingress_lossy_profile"),
            ("BUFFER_QUEUE", "0", "egress_lossy_profile"),
            ("BUFFER_QUEUE", "3", "egress_lossless_profile"),
        )
    )
    known = {draft.reference("BUFFER_PROFILE", name) for name in draft.tables["BUFFER_PROFILE"]}
    for name, port in ports.items():
        lossless = port.qos.lossless
        profile, metres = _headroom(draft, port, pool) if lossless else (None, math.ceil(port.cable_m or 0))
        if metres:
            draft.put("CABLE_LENGTH", "AZURE", {name: f"{metres}m"})
        if lossy_in in known and lossless != PRIORITIES:
            draft.put("BUFFER_PG", f"{name}|{min(PRIORITIES - lossless)}", profile=lossy_in)
        for is_lossless, span in _spans(lossless):
            if is_lossless and profile:
                draft.put("BUFFER_PG", f"{name}|{span}", profile=profile)
            if (egress := lossless_out if is_lossless else lossy_out) in known:
                draft.put("BUFFER_QUEUE", f"{name}|{span}", profile=egress)
        for table in ("BUFFER_PORT_INGRESS_PROFILE_LIST", "BUFFER_PORT_EGRESS_PROFILE_LIST"):
            if rows := draft.factory.get(table):
                draft.put(table, name, rows.get(name) or next(iter(rows.values())))


def _spans(lossless: frozenset[int]) -> Iterator[tuple[bool, str]]:
    return ((kind, condense(run)) for kind, run in groupby(sorted(PRIORITIES), lossless.__contains__))


def _factory_pool(draft: TableDraft) -> str | None:
    pools = [name for name, row in draft.factory.get("BUFFER_POOL", {}).items() if row.get("type") == "ingress"]
    if pools:
        draft.cannot_express.append("Buffer pools keep the factory's sizes, which may differ from the design's.")
    return LOSSLESS_POOL if LOSSLESS_POOL in pools else next(iter(pools), None)


def _factory_binding(draft: TableDraft, table: str, index: str) -> str | None:
    """The profile that the factory gives the queue or group, or the range that begins with it."""
    rows = draft.factory.get(table, {}).items()
    return next((str(row.get("profile")) for key, row in rows if key.rpartition("|")[2][:1] == index), None)


def _write_pools(draft: TableDraft, device: DeviceConfig) -> str:
    size = device.buffer_bytes or 0
    draft.put("BUFFER_POOL", LOSSLESS_POOL, type="ingress", mode="dynamic", size=size)
    draft.put("BUFFER_POOL", "egress_lossless_pool", type="egress", mode="static", size=size)
    draft.put("BUFFER_POOL", "egress_lossy_pool", type="egress", mode="dynamic", size=size)
    for name, pool, threshold in (
        ("ingress_lossy_profile", LOSSLESS_POOL, {"dynamic_th": 3}),
        ("egress_lossless_profile", "egress_lossless_pool", {"static_th": size}),
        ("egress_lossy_profile", "egress_lossy_pool", {"dynamic_th": 3}),
    ):
        draft.put("BUFFER_PROFILE", name, dict(threshold), pool=draft.reference("BUFFER_POOL", pool), size=0)
    if draft.factory:
        draft.to_supply.append(
            "A factory config with buffer pools, saved after `config qos reload`. These are guesses."
        )
    return LOSSLESS_POOL


def _headroom(draft: TableDraft, port: Port, pool: str) -> tuple[str | None, int]:
    """The profile for its lossless groups, and the cable length to state."""
    metres, qos = math.ceil(port.cable_m or 0), port.qos
    if draft.tables["DEVICE_METADATA"]["localhost"].get("buffer_model") == "dynamic":
        draft.cannot_express.append("The switch works out headroom and alpha itself, from speed and cable length.")
        return "NULL", metres
    if qos.headroom_bytes is None:
        return None, metres
    fitting = [
        (int(match[2]), name)
        for name, row in draft.factory.get("BUFFER_PROFILE", {}).items()
        if (match := _FACTORY_PROFILE.fullmatch(name))
        and int(match[1]) * 1e6 == port.speed_bps
        and int(match[2]) >= metres
        and str(row.get("xoff")).isdecimal()
        and int(row["xoff"]) >= qos.headroom_bytes
    ]
    if fitting:
        draft.cannot_express.append(
            "Headroom and alpha are those of the factory's next larger profile, where it has one."
        )
        return draft.reference("BUFFER_PROFILE", min(fitting)[1]), min(fitting)[0]
    exponent = alpha_exponent(qos.pause_alpha)
    if qos.pause_alpha not in (None, 2.0**exponent):
        draft.cannot_express.append(f"PFC's alpha is a power of two: {qos.pause_alpha:g} is {2.0**exponent:g}.")
    name = f"headroom_{qos.headroom_bytes}_th{exponent}"
    if name not in draft.tables["BUFFER_PROFILE"]:
        fields = lossless_profile(draft.reference("BUFFER_POOL", pool), qos.headroom_bytes, exponent)
        draft.put("BUFFER_PROFILE", name, fields)
        draft.to_supply.append(
            "A check of headroom against the HwSKU's pg_profile_lookup.ini: the design's figure leaves out a chip's"
            " cell size and delays."
        )
    return draft.reference("BUFFER_PROFILE", name), metres


def alpha_exponent(alpha: float | None) -> int:
    return min(max(round(math.log2(alpha or 1)), -8), 7)


def lossless_profile(pool: str, headroom_bytes: int, exponent: int) -> dict[str, object]:
    size = XON_BYTES + headroom_bytes
    return {"pool": pool, "xon": XON_BYTES, "xoff": headroom_bytes, "size": size, "dynamic_th": exponent}
