"""Pools and headroom. The factory's figures know the chip, so they go before the design's where both would do."""

import math
import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import NamedTuple

from railwright.devices.model import PRIORITIES, DeviceConfig, Port
from railwright.devices.systems.ranges import condense
from railwright.devices.systems.sonic.draft import TableDraft
from railwright.devices.systems.sonic.panel import Rows

LOSSLESS_POOL = "ingress_lossless_pool"
XON_BYTES = 18_432
"""Two of the largest frames."""
OWN_PROFILE = re.compile(r"headroom_\d{1,18}_(?P<metres>\d{1,6})m_th-?\d", re.ASCII)
UNMANAGED = "0m"
"""The cable length at which the buffer manager leaves a port's profile alone. At any other it binds the HwSKU's."""
_FACTORY_PROFILE = re.compile(r"pg_lossless_(\d{1,9})_(\d{1,6})m_profile", re.ASCII)


class _Link(NamedTuple):
    metres: int
    speed_bps: float
    headroom_bytes: int | None
    alpha: float | None


class _Profile(NamedTuple):
    name: str
    speed_bps: float
    metres: int
    xoff: int


def write_buffers(draft: TableDraft, device: DeviceConfig, ports: dict[str, Port]) -> None:
    pool = _factory_pool(draft) or _write_pools(draft, device)
    lossy_in, lossy_out, lossless_out = (
        _factory_binding(draft, table, index) or default
        for table, index, default in (
            ("BUFFER_PG", "0", "ingress_lossy_profile"),
            ("BUFFER_QUEUE", "0", "egress_lossy_profile"),
            ("BUFFER_QUEUE", "3", "egress_lossless_profile"),
        )
    )
    known = set(draft.tables["BUFFER_PROFILE"])

    @cache
    def bindings(lossless: frozenset[int], link: _Link) -> tuple[Rows, Rows, str | None]:
        groups, queues = Rows(), Rows()
        profile, cable = _headroom(draft, pool, link) if lossless else (None, _length(link))
        if lossy_in in known and lossless != PRIORITIES:
            groups[f"|{min(PRIORITIES - lossless)}"] = {"profile": lossy_in}
        for is_lossless, span in _spans(lossless):
            if is_lossless and profile:
                groups[f"|{span}"] = {"profile": profile}
            if (egress := lossless_out if is_lossless else lossy_out) in known:
                queues[f"|{span}"] = {"profile": egress}
        return groups, queues, cable

    for name, port in ports.items():
        qos = port.qos
        link = _Link(math.ceil(port.cable_m or 0), port.speed_bps or 0, qos.headroom_bytes, qos.pause_alpha)
        groups, queues, cable = bindings(qos.lossless, link)
        if cable:
            draft.put("CABLE_LENGTH", "AZURE", {name: cable})
        draft.put_shared("BUFFER_PG", name, groups)
        draft.put_shared("BUFFER_QUEUE", name, queues)
        for table in ("BUFFER_PORT_INGRESS_PROFILE_LIST", "BUFFER_PORT_EGRESS_PROFILE_LIST"):
            if rows := draft.factory.get(table):
                draft.put(table, name, rows.get(name) or next(iter(rows.values())))


def _length(link: _Link) -> str | None:
    return f"{link.metres}m" if link.metres else None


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
        draft.put("BUFFER_PROFILE", name, dict(threshold), pool=pool, size=0)
    if draft.factory:
        draft.to_supply.append(
            "A factory config with buffer pools, saved after `config qos reload`. These are guesses."
        )
    return LOSSLESS_POOL


def _headroom(draft: TableDraft, pool: str, link: _Link) -> tuple[str | None, str | None]:
    """The profile for its lossless groups, and the cable length to state."""
    if draft.tables["DEVICE_METADATA"]["localhost"].get("buffer_model") == "dynamic":
        draft.cannot_express.append("The switch works out headroom and alpha itself, from speed and cable length.")
        return "NULL", _length(link)
    if link.headroom_bytes is None:
        return None, _length(link)
    offered = list(_factory_profiles(draft))
    fitting = [
        (each.metres, each.name)
        for each in offered
        if each.speed_bps == link.speed_bps and each.metres >= link.metres and each.xoff >= link.headroom_bytes
    ]
    if fitting:
        draft.cannot_express.append("Headroom and alpha are those of the factory's next larger profile, if it has one.")
        return min(fitting)[1], f"{min(fitting)[0]}m"
    exponent = alpha_exponent(link.alpha)
    if link.alpha not in (None, 2.0**exponent):
        draft.cannot_express.append(f"PFC's alpha is a power of two: {link.alpha:g} is {2.0**exponent:g}.")
    if offered:
        fields = _like_the_factorys(draft, offered, link) | {"dynamic_th": exponent}
    else:
        fields = lossless_profile(pool, link.headroom_bytes, exponent)
    name = profile_name(_whole(fields["xoff"]), link.metres, exponent)
    draft.put("BUFFER_PROFILE", name, fields)
    draft.to_supply.append("A check of the headroom against the HwSKU's pg_profile_lookup.ini, which may ask for more.")
    return name, UNMANAGED


def _factory_profiles(draft: TableDraft) -> Iterator[_Profile]:
    """The lossless ones. One whose name does not tell has the speed of its ports, and no cable length."""
    profiles, ports = draft.factory.get("BUFFER_PROFILE", {}), draft.factory.get("PORT", {})
    speeds = {
        row.get("profile"): str(ports.get(key.partition("|")[0].partition(",")[0], {}).get("speed"))
        for key, row in draft.factory.get("BUFFER_PG", {}).items()
        if isinstance(row.get("profile"), str)
    }
    for name, row in profiles.items():
        match = _FACTORY_PROFILE.fullmatch(name)
        speed, metres = match.groups() if match else (speeds.get(name), 0)
        if (xoff := _whole(row.get("xoff"))) and _whole(speed):
            yield _Profile(name, _whole(speed) * 1e6, int(metres), xoff)


def _like_the_factorys(draft: TableDraft, offered: list[_Profile], link: _Link) -> dict[str, object]:
    """Its largest profile at the nearest speed, with no less headroom. A cage that is split shares out its own."""
    like = min(
        offered, key=lambda each: (each.speed_bps < link.speed_bps, abs(each.speed_bps - link.speed_bps), -each.xoff)
    )
    xoff = max(link.headroom_bytes or 0, math.ceil(like.xoff * min(link.speed_bps / like.speed_bps, 1)))
    row = draft.factory["BUFFER_PROFILE"][like.name]
    # A size below xoff means that headroom comes from a pool that the ports share.
    size = _whole(row.get("size"))
    fields = {key: value for key, value in row.items() if key != "static_th"}
    return fields | {"xoff": xoff, "size": size + xoff - like.xoff if size >= like.xoff else size}


def _whole(field: object) -> int:
    return int(text) if (text := str(field)).isdecimal() and len(text) < 19 else 0


def alpha_exponent(alpha: float | None) -> int:
    return min(max(round(math.log2(alpha or 1)), -8), 7)


def profile_name(headroom_bytes: int, cable_m: float, exponent: int) -> str:
    """It keeps the cable's length, which CABLE_LENGTH cannot."""
    return f"headroom_{headroom_bytes}_{math.ceil(cable_m)}m_th{exponent}"


def lossless_profile(pool: str, headroom_bytes: int, exponent: int) -> dict[str, object]:
    size = XON_BYTES + headroom_bytes
    return {"pool": pool, "xon": XON_BYTES, "xoff": headroom_bytes, "size": size, "dynamic_th": exponent}
