"""Knowing a run by what it depends on."""

import hashlib
import json
from functools import lru_cache
from pathlib import Path

from railwright.design import Design
from railwright.errors import InputError
from railwright.extras import own_version
from railwright.files import display
from railwright.files.text import read_bytes
from railwright.formats.traces.base import MAX_FILE_BYTES
from railwright.studies.runs.request import RunRequest


def run_key(design: Design) -> str:
    """Of the design, the content of its input files, and our and its plugins' versions, but not of paths."""
    request = RunRequest.of(design)
    digests = {path: file_digest(Path(path)) for path in request.files}
    by_content = request.with_files_at(digests)
    # A design names a Chakra trace by its folder or prefix, and the files' names give their ranks.
    traces = [(Path(path).name, digest) for path, digest in digests.items() if digest.endswith((".et", ".gz"))]
    # Keys are not sorted: workloads that run together are placed in their order.
    known_by = [own_version(), by_content.design, traces, *request.plugins.values()]
    return hashlib.sha256(json.dumps(known_by).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    """With the file's suffix, which may decide how it is read."""
    try:
        status = path.stat()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", place=display(path)) from None
    return _digest(path, status.st_ctime_ns, status.st_size)


@lru_cache(maxsize=100_000)
def _digest(path: Path, changed_ns: int, size_bytes: int) -> str:
    return hashlib.sha256(read_bytes(path, MAX_FILE_BYTES)).hexdigest() + path.suffix.lower()
