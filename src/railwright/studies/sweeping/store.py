"""The folder in which a sweep keeps its runs and its table."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from railwright.errors import InputError
from railwright.files import display, read_text, write_text
from railwright.files.folder import announce, check_folder, write_files
from railwright.results.records import Record
from railwright.studies.runs.result import RunResult

TABLE = "sweep.csv"
_MAX_RUN_BYTES = 200_000_000


class _StoredRun(Record):
    set: dict[str, Any]
    """For people who look into the folder."""
    result: RunResult


class Store:
    def __init__(self, folder: Path, inputs: Iterable[Path]) -> None:
        self._folder, self._runs, self._inputs = folder, folder / "runs", list(inputs)
        try:
            check_folder(folder, [folder / TABLE], self._inputs)
            check_folder(self._runs, [], [])
            self._runs.mkdir(parents=True, exist_ok=True)
            self._earlier = {path.name for path in self._runs.iterdir()}
        except OSError as error:
            raise InputError(f"cannot be written: {error.strerror}", place=display(folder)) from None

    def earlier(self, key: str) -> RunResult | None:
        """The result that an earlier sweep saved. A run that failed, or whose file is incomplete, is made again."""
        if f"{key}.json" in self._earlier:
            with suppress(InputError, ValidationError):
                result = _StoredRun.model_validate_json(read_text(self._runs / f"{key}.json", _MAX_RUN_BYTES)).result
                if not result.failure and result.summaries.keys() == result.workloads.keys():
                    return result
        return None

    def save(self, key: str, settings: Mapping[str, Any], result: RunResult) -> None:
        write_text(self._runs / f"{key}.json", _StoredRun(set=dict(settings), result=result).model_dump_json())

    def save_table(self, text: Iterable[str]) -> None:
        announce(write_files(self._folder, {TABLE: text}, "sweep", self._inputs).kept)
