"""htsim's connection matrices, as `ConnectionMatrix::load` reads them."""

from array import array
from pathlib import Path

import numpy as np

from railwright.errors import InputError, nearest
from railwright.files import display
from railwright.formats.flow_sizes import MAX_SIZE_BYTES
from railwright.formats.traces.base import MAX_OPERATIONS, MAX_SECONDS, Line, Note, StartUnit, lines_of
from railwright.formats.traces.flows import NO_TRIGGER, FlowFile, Triggers
from railwright.units import format_seconds
from railwright.wording import listed

_UNITS = {"us": (1e-6, "microseconds"), "ns": (1e-9, "nanoseconds"), "ps": (1e-12, "picoseconds")}
_LATE_START_S = 1.0
_HEADERS = ("nodes", "connections", "triggers", "failures")
_TRIGGER_KEYS = ("trigger", "recv_done_trigger", "send_done_trigger")
_FLOW_KEYS = ("id", "start", "size", "prio", "msg", *_TRIGGER_KEYS)
_TRIGGER_KINDS = ("oneshot", "multishot", "barrier")


def read_htsim(path: Path, start_unit: StartUnit) -> FlowFile:
    matrix = _Matrix(path, start_unit)
    for line in lines_of(path):
        word = line.words[0].lower()
        if "->" in word:
            matrix.add_flow(line)
        elif word == "trigger":
            matrix.add_trigger(line)
        elif word == "failure":
            matrix.failures += 1
        elif word in _HEADERS and len(line.words) == 2:
            matrix.declared[word] = line.whole(line.words[1], word.title(), 0, MAX_OPERATIONS), line
        else:
            raise line.unexpected("a count such as `Nodes 16`, a flow such as `0->1 start 0 size 1000`, or a trigger")
    return matrix.finish()


def _keys(line: Line, valued: tuple[str, ...], flags: tuple[str, ...]) -> dict[str, str]:
    found = {}
    words = iter(line.words[1:])
    for key in map(str.lower, words):
        if key not in valued and key not in flags:
            raise line.error(f"there is no key {key[:30]!r}. {nearest(key[:30], valued + flags)}")
        if key in found:
            raise line.error(f"{key} is given twice.")
        found[key] = next(words, "") if key in valued else ""
    return found


class _Matrix:
    def __init__(self, path: Path, start_unit: StartUnit) -> None:
        self._path = path
        self._unit_s, self._unit_name = _UNITS[start_unit]
        self._whole = array("i")  # per flow: line, source, destination and the ids of its three triggers
        self._real = array("d")  # per flow: size, start
        self._needs: dict[int, int] = {}
        self._unused: set[str] = set()
        self.declared: dict[str, tuple[int, Line]] = {}
        self.failures = 0

    def add_flow(self, line: Line) -> None:
        if "nodes" not in self.declared or "connections" not in self.declared:
            raise line.error("the lines `Nodes N` and `Connections N` must come before the first flow.")
        source, _, destination = line.words[0].partition("->")
        last = self.declared["nodes"][0] - 1
        keys = _keys(line, _FLOW_KEYS, ("addon",))
        src, dst = line.whole(source, "the source", 0, last), line.whole(destination, "the destination", 0, last)
        if src == dst:
            raise line.error(f"node {src} sends to itself.")
        if "size" not in keys or ("start" in keys) == ("trigger" in keys):
            raise line.error("a flow needs a size, and either a start or a trigger.")
        start = line.real(keys.get("start", "0"), "start", 0, MAX_SECONDS / self._unit_s)
        triggers = [line.whole(keys[key], key, 1) if key in keys else NO_TRIGGER for key in _TRIGGER_KEYS]
        self._whole.extend((line.number, src, dst, *triggers))
        self._real.extend((line.whole(keys["size"], "size", 1, MAX_SIZE_BYTES), start * self._unit_s))
        self._unused |= keys.keys() & {"prio", "msg", "addon"}

    def add_trigger(self, line: Line) -> None:
        keys = _keys(line, ("id", "count"), _TRIGGER_KINDS)
        if "id" not in keys or sum(kind in keys for kind in _TRIGGER_KINDS) != 1:
            raise line.error("a trigger needs an id, and one of oneshot, multishot and barrier.")
        if (trigger := line.whole(keys["id"], "id", 1)) in self._needs:
            raise line.error(f"trigger {trigger} is declared twice.")
        count = line.whole(keys.get("count", ""), "a barrier's count", 1) if "barrier" in keys else 1
        self._needs[trigger] = 0 if "multishot" in keys else count

    def finish(self) -> FlowFile:
        self._check_counts()
        line, src, dst, *ids = np.array(self._whole).reshape(-1, 6).T.copy()
        size_bytes, start_s = np.array(self._real).reshape(-1, 2).T.copy()
        known = np.array([NO_TRIGGER, *sorted(self._needs)])
        for column in ids:
            if len(undeclared := np.flatnonzero(~np.isin(column, known))):
                flow = undeclared[0]
                cause = f"trigger {column[flow]} is never declared. Add `trigger id {column[flow]} oneshot`."
                raise InputError(cause, place=f"{display(self._path)}:{line[flow]}")
        needs = np.array([self._needs[trigger] for trigger in known[1:].tolist()], np.int64)
        triggers = Triggers(needs, *np.searchsorted(known, np.array(ids)) - 1) if len(needs) else None
        return FlowFile(self._path, self._notes(start_s.max()), line, src, dst, size_bytes, start_s, None, triggers)

    def _check_counts(self) -> None:
        found = {"connections": len(self._real) // 2, "triggers": len(self._needs), "failures": self.failures}
        for name, count in found.items():
            declared, line = self.declared.get(name, (0, None))
            if declared != count:
                cause = f"declares {declared:,} {name}, but the file has {count:,}."
                raise line.error(cause) if line else InputError(cause, place=display(self._path))
        if not self._real:
            raise InputError("has no flows.", place=display(self._path))

    def _notes(self, last_start_s: float) -> list[Note]:
        notes = []
        name = self._path.name
        if last_start_s:
            notes.append(
                Note(
                    "trace-start-unit",
                    "warning" if last_start_s >= _LATE_START_S else "info",
                    f"`start` in {name} is read as {self._unit_name}, so the last flow starts at "
                    f"{format_seconds(last_start_s)}.",
                    "htsim reads microseconds for UEC and RoCE, and picoseconds for NDP. Set start_unit: us or ps.",
                )
            )
        if self.failures:
            message = f"{name} takes down {self.failures:,} of the links of htsim's own tree. They stay up here."
            notes.append(Note("trace-failures", "warning", message, "Name them under `failures` in the design."))
        if self._unused:
            message = f"{name} sets {listed(sorted(self._unused))}, but here all flows are alike and separate."
            notes.append(Note("trace-unused-keys", "warning", message, "For priorities, use a `flows` table."))
        return notes
