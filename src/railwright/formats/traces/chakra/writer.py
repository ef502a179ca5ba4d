"""Encoding the messages of a rank's file."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from railwright.formats.traces.chakra.schema import NodeType

VERSION = "0.0.4"

_INT32 = 7
_INT64 = 9
_BOOL = 27
_STRING = 29
# Chakra's feeder looks for each attribute in one field only.
_FIELD_OF = {
    "is_cpu_op": _BOOL,
    "is_flow": _BOOL,
    "pg_name": _STRING,
    "comm_src": _INT32,
    "comm_dst": _INT32,
    "comm_tag": _INT32,
}


def header() -> bytes:
    return _framed(_text(1, VERSION))


def node(
    number: int,
    name: str,
    kind: NodeType,
    after: Iterable[int],
    attributes: Mapping[str, int | str],
    duration_s: float = 0.0,
) -> bytes:
    """The schema has whole microseconds, so `duration_nanos` keeps the rest."""
    message = _number(1, number) + _text(2, name) + _number(3, kind)
    if dependencies := b"".join(map(_varint, after)):
        message += _nested(5, dependencies)
    named = {"is_cpu_op": False, **attributes}
    if duration_s:
        message += _number(7, round(duration_s * 1e6))
        named["duration_nanos"] = round(duration_s * 1e9)
    return _framed(message + b"".join(_node_attribute(*each) for each in named.items()))


@lru_cache(4096)
def _node_attribute(name: str, value: int | str) -> bytes:
    field = _FIELD_OF.get(name, _INT64)
    return _nested(10, _text(1, name) + (_text(field, value) if isinstance(value, str) else _number(field, value)))


@lru_cache(4096)
def _text(field: int, text: str) -> bytes:
    return _nested(field, text.encode())


def _number(field: int, value: int) -> bytes:
    return _varint(field << 3) + _varint(value)


def _nested(field: int, content: bytes) -> bytes:
    return _varint(field << 3 | 2) + _framed(content)


def _framed(content: bytes) -> bytes:
    return _varint(len(content)) + content


@lru_cache(65536)
def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)
