"""A dump of PyTorch's flight recorder, as a pickle or as JSON, in versions 1.1 to 2.10 of its format.

The fields are those of torch/csrc/distributed/c10d/FlightRecorderDetail.hpp, and earlier of TraceUtils.h.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from railwright.errors import InputError
from railwright.files import display
from railwright.files.json import parse_json
from railwright.files.pickle import is_pickle, parse_pickle
from railwright.files.text import decode, read_unpacked
from railwright.formats.pytorch.rank_state import MAX_RANKS, Counts, Group, Operation, RankState

MAX_BYTES = 100 * 10**6
MAX_ENTRIES = 200_000
MAX_GROUPS = 10_000
MAX_MEMBERS = 20_000_000

_KEYS = re.compile(rb"entries|pg_config|pg_status")
_JSON_KEYS = re.compile(r'"(?:profiling_name|last_enqueued_collective)"\s*:|"pg_config"\s*:\s*\{')
_NAMED_RANK = re.compile(r"rank[_.-]?([0-9]{1,7})(?![0-9])", re.IGNORECASE)
_LAST_NUMBER = re.compile(r"(?<![0-9])([0-9]{1,7})(?:\.[A-Za-z]{1,6}){0,2}$")
_PEER = re.compile(r"(?:send|recv) [0-9]{1,7}(?:->|<-)([0-9]{1,7})")
_UNEVEN = re.compile(r"all_?to_?all|barrier|coalesced|^(?:gather|scatter|all_gather|reduce_scatter)$", re.IGNORECASE)
"""Ranks may give these tensors of different sizes."""
_MOST_DIMENSIONS = 16
_MOST_FRAMES = 20
_RECENT_NS = 10 * 10**9
"""Far less than any time-out."""

_Number = Annotated[int, Field(ge=-1, lt=2**63)]
_Name = Annotated[str, Field(max_length=500)]


class _Entry(BaseModel):
    profiling_name: _Name
    state: _Name
    pg_id: _Number = 0
    process_group: tuple[_Name, _Name] | None = None
    seq: _Number = Field(validation_alias=AliasChoices("collective_seq_id", "seq_id"))
    p2p_seq_id: _Number = 0
    record_id: _Number | None = None
    is_p2p: bool = False
    retired: bool = False
    time_created_ns: _Number | None = None
    time_discovered_completed_ns: _Number | None = None
    timeout_ms: _Number | None = None
    # These are looked into only for entries that matter. A pickle could share one huge list among all of them.
    input_sizes: Any = None
    input_dtypes: Any = None
    frames: Any = None

    @property
    def name(self) -> str:
        return self.profiling_name.rpartition(":")[2]

    @property
    def is_send_or_recv(self) -> bool:
        return self.is_p2p or self.name.startswith(("send", "recv"))

    @property
    def is_gloo(self) -> bool:
        return self.profiling_name.startswith("gloo:")


class _Status(BaseModel):
    last_enqueued_collective: _Number
    last_completed_collective: _Number


class _Dump(BaseModel):
    entries: list[_Entry] = Field(default_factory=list, max_length=MAX_ENTRIES, fail_fast=True)
    pg_config: dict[_Name, Any] = Field(default_factory=dict, max_length=MAX_GROUPS)
    pg_status: dict[_Name, _Status] = Field(default_factory=dict, max_length=MAX_GROUPS)


def looks_like_dump(head: bytes, start: str) -> bool:
    if is_pickle(head):
        return bool(_KEYS.search(head))
    return start.lstrip().startswith("{") and '"traceEvents"' not in start and bool(_JSON_KEYS.search(start))


def read_dump(path: Path) -> RankState:
    content, name = read_unpacked(path, MAX_BYTES), display(path)
    document = parse_pickle(content, name) if is_pickle(content) else parse_json(decode(content), name)
    try:
        dump = _Dump.model_validate(document)
        return _state(dump, _rank_of(path), path)
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        where = ".".join(str(key)[:40] for key in problem["loc"])
        raise InputError(f"is not a flight recorder's dump: {where}: {problem['msg']}.", place=name) from None
    except InputError as error:
        raise InputError(error.cause, place=name) from None


def _rank_of(path: Path) -> int:
    """A dump does not hold its rank. PyTorch ends the file's name with it."""
    found = _NAMED_RANK.search(path.name) or _LAST_NUMBER.search(path.name) or _NAMED_RANK.search(path.parent.name)
    if not found or int(found[1]) >= MAX_RANKS:
        raise InputError("is a flight recorder's dump, but its name gives no rank. Name it as PyTorch does: trace_12.")
    return int(found[1])


def ranks_of_siblings(paths: Iterable[Path], dumps: Iterable[Path]) -> list[int]:
    """Of the files that are named like these dumps. A rank that is killed as it writes leaves an empty one."""
    patterns = {_LAST_NUMBER.sub("", dump.name) for dump in dumps}
    numbers = (_LAST_NUMBER.search(path.name) for path in paths if _LAST_NUMBER.sub("", path.name) in patterns)
    return [int(number[1]) for number in numbers if number and int(number[1]) < MAX_RANKS]


def _state(dump: _Dump, rank: int, path: Path) -> RankState:
    state = RankState(rank, path)
    names = _read_groups(dump, state)
    statuses = {
        local: Counts(max(each.last_enqueued_collective, 0), max(each.last_completed_collective, 0))
        for local, each in dump.pg_status.items()
    }
    state.unnamed_counts = dict(statuses)
    for entry, outcome in _with_outcomes(dump.entries, statuses):
        local = str(entry.pg_id)
        group, description = entry.process_group or (names.get(local, local), "")
        state.groups.setdefault(group, Group(description))
        state.unnamed_counts.pop(local, None)
        may_have_ended = entry.is_gloo and entry.retired and entry is dump.entries[-1]
        finished = outcome.state == "completed" or (entry.is_gloo and entry.retired and not may_have_ended)
        if not entry.is_send_or_recv:
            before = state.counts.get(group, Counts(entry.seq, entry.seq - 1))
            state.counts[group] = Counts(entry.seq, entry.seq if finished else before.completed)
        if not finished:
            timed_out = outcome.retired and not entry.is_gloo
            state.pending.append(_operation(entry, group)._replace(timed_out=timed_out, may_have_ended=may_have_ended))
    if dump.entries:
        last = dump.entries[-1]
        state.latest_s = last.time_created_ns / 1e9 if last.time_created_ns else None
        state.timeout_s = last.timeout_ms / 1e3 if last.timeout_ms else None
        state.is_moving = _is_moving(dump.entries)
    return state


def _is_moving(entries: Sequence[_Entry]) -> bool:
    """A group's watchdog retires finished work every 100 ms, so what the dump itself found finished had just ended.

    A watchdog that is stuck leaves such work too. Its dump then comes a time-out after the last call."""
    watched = {entry.pg_id for entry in entries if entry.retired}
    called_ns = entries[-1].time_created_ns or 0
    return any(
        entry.time_discovered_completed_ns - called_ns < _RECENT_NS
        for entry in entries
        if entry.time_discovered_completed_ns and not entry.retired and entry.pg_id in watched
    )


def _read_groups(dump: _Dump, state: RankState) -> dict[str, str]:
    """Version 1.4 knows a group only by a number that differs between ranks. This returns a name for each."""
    names = {}
    alike: Counter[int] = Counter()
    members = 0
    for key, config in dump.pg_config.items():
        description, listed = (config.get("desc"), config.get("ranks")) if type(config) is dict else ("", config)
        if type(listed) is list and all(type(rank) is int for rank in listed):
            listed = str(listed)
        if type(listed) is not str or (members := members + listed.count(",") + 1) > MAX_MEMBERS:
            raise InputError(f"pg_config should list each group's ranks, up to the limit of {MAX_MEMBERS:,} in all.")
        ranks = _ranks_in(listed)
        name = key
        if type(config) is list and ranks:
            alike[hash(ranks)] += 1
            name = names[key] = f"{ranks[0]}..{ranks[-1]}/{len(ranks)}#{alike[hash(ranks)]}"
        if name:
            state.groups[name] = Group(description[:200] if type(description) is str else "", ranks)
    return names


@lru_cache(maxsize=256)
def _ranks_in(text: str) -> tuple[int, ...]:
    """Cached, so that the dumps of a group share one list."""
    if not re.fullmatch(r"\[(?:[0-9]{1,7}(?:, ?[0-9]{1,7})*+)?\]", text):
        raise InputError(f"pg_config has {text[:40]!r} in place of a list of ranks.")
    ranks = tuple(map(int, re.findall(r"[0-9]+", text)))
    if max(ranks, default=0) >= MAX_RANKS:
        raise InputError(f"pg_config has a rank past the limit of {MAX_RANKS:,}.")
    return ranks


def _with_outcomes(entries: Sequence[_Entry], statuses: dict[str, Counts]) -> Iterator[tuple[_Entry, _Entry]]:
    """Each entry, with the one whose state holds for it.

    The members of a batch stay `scheduled` for ever. An entry named `coalesced` closes the batch, and has its state.
    A dump of only the active entries leaves that one out once it has finished, and then the group's status tells.
    """
    finished = _Entry(profiling_name="", state="completed", seq_id=0)
    batches: list[list[_Entry]] = []
    for entry in entries:
        last = batches[-1][-1] if batches else None
        if last and (last.pg_id, last.seq, last.p2p_seq_id) == (entry.pg_id, entry.seq, entry.p2p_seq_id):
            batches[-1].append(entry)
        else:
            batches.append([entry])
    recorded = {entry.record_id for entry in entries}
    for *members, last in batches:
        if members and last.name.endswith("coalesced"):
            sends = [member for member in members if member.is_send_or_recv]
            yield from ((member, last) for member in sends or [last])
            continue
        status = statuses.get(str(last.pg_id))
        closer_left_out = status and last.record_id is not None and last.record_id + 1 not in recorded
        seq = last.p2p_seq_id if last.is_send_or_recv else last.seq
        if closer_left_out and status and seq <= status.completed and not last.retired:
            yield from ((member, finished) for member in (*members, last))
        else:
            yield from ((member, member) for member in (*members, last))


def _operation(entry: _Entry, group: str) -> Operation:
    peer = _PEER.match(entry.name)
    return Operation(
        group,
        (entry.p2p_seq_id or entry.seq) if entry.is_send_or_recv else entry.seq,
        entry.name[:4] if peer else entry.name,
        is_p2p=entry.is_send_or_recv,
        peer=int(peer[1]) if peer else None,
        tensors="" if _UNEVEN.search(entry.name) else _tensors(entry),
        created_s=entry.time_created_ns / 1e9 if entry.time_created_ns else None,
        called_at=_caller(entry.frames),
        local_group=str(entry.pg_id),
    )


def _tensors(entry: _Entry) -> str:
    """Shapes may differ where the number of elements does not."""
    match entry.input_sizes:
        case [list(shape)] if len(shape) <= _MOST_DIMENSIONS and all(type(n) is int and 0 <= n < 2**63 for n in shape):
            elements = f"{math.prod(shape):,}"
        case _:
            return ""
    match entry.input_dtypes:
        case [str(dtype)]:
            return f"{elements} {dtype[:40]}"
    return f"{elements} elements"


def _caller(frames: object) -> str:
    """The innermost frame outside PyTorch."""
    for frame in frames[:_MOST_FRAMES] if type(frames) is list else ():
        match frame:
            case {"filename": str(file), "line": int(line), "name": str(function)} if 0 <= line < 2**31:
                if file.endswith(".py") and "/torch/" not in file[-500:]:
                    return f"{file[-200:]}:{line} in {function[:100]}"
    return ""
