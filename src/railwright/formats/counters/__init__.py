"""Port counters over time. Each form is a module, which reads into a `Capture` and writes `Polls`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from railwright.errors import InputError
from railwright.files import display
from railwright.files.destination import FileKind
from railwright.formats.counters import gnmi, prometheus, table
from railwright.formats.counters.base import Capture, Form

FORMS: list[Form] = [prometheus.FORM, gnmi.FORM, table.FORM]
"""The first that recognises a file, or whose suffix it has, takes it."""


def forms_of(start: str) -> Iterator[Form]:
    return (form for form in FORMS if form.recognises(start))


def read_counters(files: Sequence[tuple[Path, Form]]) -> Capture:
    capture = Capture()
    for path, form in files:
        form.read(path, capture)
    return capture


def form_to_write(path: Path) -> tuple[Form, FileKind]:
    for form in FORMS:
        if path.name.lower().endswith(form.suffix):
            kind = FileKind("counters", "a file of simulated counters", f"counters{form.suffix}", form.opening.encode())
            return form, kind
    choices = ", ".join(f"{form.suffix} for {form.title}" for form in reversed(FORMS))
    raise InputError(f"its ending chooses the form of the counters: {choices}.", place=display(path))
