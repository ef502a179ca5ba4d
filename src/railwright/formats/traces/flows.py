"""Flows between numbered hosts, as packet simulators list them."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from railwright.arrays import Floats, Ints
from railwright.errors import InputError
from railwright.files import display
from railwright.formats.traces.base import Note

NO_TRIGGER = -1


class Triggers(NamedTuple):
    """Triggers are numbered from 0."""

    needs: Ints
    """Per trigger, the activations that fire it. 0 for one that starts the next of its flows at each activation."""
    # One trigger per flow, or NO_TRIGGER.
    starts: Ints
    on_delivery: Ints
    on_acknowledgement: Ints


@dataclass(frozen=True)
class FlowFile:
    path: Path
    notes: list[Note]
    # One value per flow.
    line: Ints
    src: Ints
    dst: Ints
    size_bytes: Floats
    start_s: Floats
    priority: Ints | None = None
    triggers: Triggers | None = None

    def error(self, flow: int, cause: str) -> InputError:
        return InputError(cause, place=f"{display(self.path)}:{self.line[flow]}")
