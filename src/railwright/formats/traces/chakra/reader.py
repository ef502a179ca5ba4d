"""Reading the files of all ranks into one table of nodes."""

import gzip
import io
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from railwright.arrays import Flags, Ints, offsets
from railwright.errors import InputError
from railwright.files import display
from railwright.files.json import parse_json
from railwright.files.text import read_bytes
from railwright.formats.traces.base import MAX_DEPENDENCIES, MAX_FILE_BYTES, MAX_ID, MAX_OPERATIONS, Note
from railwright.formats.traces.chakra._wire import ABSENT, FIELDS, Decoder
from railwright.formats.traces.chakra.rank_files import rank_files
from railwright.formats.traces.chakra.schema import NodeType

MAX_EXPANSION = 200
"""Of gzip, past the first 16 MB. Real traces expand about 20 times."""
_ANY_EXPANSION_BYTES = 16_000_000
_GROUPS_NODE = b"## process_group:init ##"


class Nodes(NamedTuple):
    """One value per node. An attribute that a node lacks is ABSENT."""

    rank: Ints
    id: Ints
    type: Ints
    duration_micros: Ints
    group: Ints
    """Its `pg_name`, as an index into `group_names`."""
    duration_nanos: Ints
    is_cpu_op: Ints
    tid: Ints
    stream: Ints
    num_ops: Ints
    tensor_size: Ints
    comm_type: Ints
    comm_size: Ints
    comm_src: Ints
    comm_dst: Ints
    comm_tag: Ints
    is_flow: Ints
    """Like `duration_nanos`, not in the schema: a send that no library handles."""


_ATTRIBUTES = Nodes._fields[Nodes._fields.index("group") + 1 :]
_NUMBERS = (*_ATTRIBUTES, "start_ts")
_TEXTS = ("pg_name", "involved_dim")


@dataclass(frozen=True)
class ChakraTrace:
    files: dict[int, Path]
    notes: list[Note]
    nodes: Nodes
    """Rank by rank, in the order of the files."""
    before: Ints
    after: Ints
    group_names: list[str]
    declared: dict[str, list[int]]
    """The members of the process groups that the trace lists. None listed means all ranks."""

    def error(self, node: int, cause: str) -> InputError:
        return InputError(f"node {self.nodes.id[node]} {cause}", place=display(self.files[int(self.nodes.rank[node])]))

    def require(self, wrong: Flags, cause: str) -> None:
        if wrong.any():
            raise self.error(int(wrong.argmax()), cause)


def read_chakra(path: Path) -> ChakraTrace:
    files = rank_files(path)
    reader = _Reader()
    for rank, file in files.items():
        reader.add(rank, file)
    if not reader.counts["nodes"]:
        raise InputError("has no nodes.", place=display(path))
    first = offsets([table.shape[1] for table in reader.tables]).tolist()
    before, after = np.concatenate([edges + at for edges, at in zip(reader.edges, first, strict=False)], axis=1)
    nodes = Nodes(*np.concatenate(reader.tables, axis=1))
    return ChakraTrace(files, _notes(reader.counts), nodes, before, after, list(reader.names), reader.declared)


class _Reader:
    def __init__(self) -> None:
        self.tables: list[Ints] = []
        self.edges: list[Ints] = []
        self.names: dict[str, int] = {}
        self.declared: dict[str, list[int]] = {}
        self.counts: Counter[str] = Counter()

    def add(self, rank: int, file: Path) -> None:
        data = _content(file)
        decoder = Decoder(data, _NUMBERS, _TEXTS)
        self._count(decoder, file)
        header_row, rows, edges = decoder.decode()
        header, column = (dict(zip(FIELDS + _NUMBERS + _TEXTS, each, strict=True)) for each in (header_row, rows))

        group = np.full(decoder.nodes, ABSENT)
        named = np.flatnonzero(column["pg_name"] != ABSENT)
        names = (decoder.text(at).decode(errors="replace") for at in column["pg_name"][named].tolist())
        group[named] = [self.names.setdefault(name, len(self.names)) if name else ABSENT for name in names]
        lists = (column["type"] == NodeType.METADATA) | (column["name"] == data.find(_GROUPS_NODE) - 1)
        for node in np.flatnonzero(lists):
            self.declared |= _process_groups(decoder.text(column["inputs"][node]), file, column["id"][node])
        dimensions = column["involved_dim"][column["involved_dim"] != ABSENT].tolist()
        self.counts["dimensions"] += sum(0 in decoder.text(at) for at in dimensions)

        own = (np.full(decoder.nodes, rank), column["id"], column["type"], column["duration_micros"], group)
        self.tables.append(np.stack((*own, *(column[name] for name in _ATTRIBUTES))))
        self.edges.append(self._resolved(file, column["id"], edges, from_pytorch=header["start_ts"] != ABSENT))

    def _count(self, decoder: Decoder, file: Path) -> None:
        try:
            decoder.count()
        except ValueError as error:
            cause = f"is not a whole Chakra trace: at byte {decoder.position:,}, {error}."
            raise InputError(cause, place=display(file)) from None
        self.counts.update(nodes=decoder.nodes, dependencies=decoder.dependencies)
        for name, limit in (("nodes", MAX_OPERATIONS), ("dependencies", MAX_DEPENDENCIES)):
            if self.counts[name] > limit:
                raise InputError(f"takes the trace past the limit of {limit:,} {name}.", place=display(file))

    def _resolved(self, file: Path, ids: Ints, edges: Ints, from_pytorch: bool) -> Ints:
        """From ids to places in the file."""
        order = np.argsort(ids, kind="stable")
        ids = ids[order]
        after, wanted, control = edges
        if len(repeated := ids[1:][ids[1:] == ids[:-1]]):
            raise InputError(f"two nodes have the id {repeated[0]}.", place=display(file))
        at = np.minimum(np.searchsorted(ids, wanted), len(ids) - 1)
        # PyTorch's converter leaves each node's caller there, which often ends after the node.
        found = ids[at] == wanted
        callers = (control == 1) & from_pytorch
        self.counts.update(callers=int(callers.sum()), missing_callers=int((callers & ~found).sum()))
        self.counts["missing"] += int((~callers & ~found).sum())
        kept = found & ~callers
        return np.stack((order[at[kept]], after[kept]), dtype=np.int32, casting="same_kind")


def _content(file: Path) -> bytes:
    data = read_bytes(file, MAX_FILE_BYTES)
    if data.startswith(b"\x1f\x8b"):
        data = _unpacked(data, file)
    if not data:
        raise InputError("is empty.", place=display(file))
    if data[:64].replace(b" ", b"").replace(b"\r", b"").replace(b"\n", b"").startswith(b'{"'):
        raise InputError("is JSON. Convert it to protobuf with `chakra_converter`.", place=display(file))
    return data


def _unpacked(data: bytes, file: Path) -> bytes:
    """The expansion is checked against the bytes read so far, which stops a decompression bomb early."""
    source = io.BytesIO(data)
    unpacked = io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=source) as packed:
            while unpacked.write(packed.read(2**20)):
                if unpacked.tell() > min(max(MAX_EXPANSION * source.tell(), _ANY_EXPANSION_BYTES), MAX_FILE_BYTES):
                    limits = f"{MAX_EXPANSION} times its size or {MAX_FILE_BYTES / 1e6:g} MB"
                    raise InputError(f"unpacks to more than the limit of {limits}.", place=display(file))
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"is a damaged gzip file: {error}.", place=display(file)) from None
    return unpacked.getvalue()


def _process_groups(inputs: bytes, file: Path, node: int) -> dict[str, list[int]]:
    """PyTorch lists them as JSON, inside the text of a Python list."""
    if b"pg_name" not in inputs:
        return {}
    try:
        listed = parse_json(inputs[inputs.index(b"[{") : inputs.rindex(b"}]") + 2].decode(), display(file))
        groups = {str(each["pg_name"]): [int(rank) for rank in each["ranks"]] for each in listed}
        if all(len({rank for rank in ranks if 0 <= rank <= MAX_ID}) == len(ranks) for ranks in groups.values()):
            return groups
    except (ValueError, KeyError, TypeError, OverflowError, InputError):
        pass
    cause = f"node {node} should list process groups as JSON, each with a pg_name and distinct ranks."
    raise InputError(cause, place=display(file))


def _notes(counts: Counter[str]) -> list[Note]:
    notes = []
    if counts["missing"]:
        message = f"{counts['missing']:,} of the trace's dependencies name nodes that it lacks, and are left out."
        fix = "Their nodes may start too early. Check that the trace is complete."
        notes.append(Note("trace-missing-nodes", "warning", message, fix))
    if counts["missing_callers"]:
        message = (
            f"{counts['missing_callers']:,} of {counts['callers']:,} control dependencies name nodes that the trace "
            "lacks. In a trace from PyTorch they all name a node's caller, so only data dependencies are followed."
        )
        notes.append(Note("trace-missing-nodes", "info", message, "Nothing to change: Chakra's feeder does the same."))
    if counts["dimensions"]:
        message = (
            f"{counts['dimensions']:,} nodes use involved_dim to keep to some dimensions of ASTRA-sim's network. "
            "Here they span their whole group."
        )
        notes.append(Note("trace-dimensions", "warning", message, "Give each smaller group a pg_name."))
    return notes
