"""The `trace` workload."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, model_validator

from railwright.errors import InputError, under
from railwright.files import absolute, require_file
from railwright.formats.traces.base import StartUnit
from railwright.formats.traces.chakra.rank_files import rank_files
from railwright.settings import IN_DESIGN_FOLDER
from railwright.workloads.base import WorkloadSettings


class Replay(WorkloadSettings):
    """A workload that another tool recorded or generated."""

    kind: Literal["trace"] = "trace"
    format: Literal["chakra", "simai", "htsim", "hpcc"]
    """Chakra execution traces, an AICB workload for SimAI, an htsim connection matrix or an HPCC flow file."""
    path: Annotated[Path, AfterValidator(absolute), IN_DESIGN_FOLDER]
    """The file. For `chakra` also a folder of `NAME.RANK.et` files, plain or gzipped, or the prefix `FOLDER/NAME`."""
    start_unit: StartUnit | None = None
    """Of `start` in an htsim matrix. By default `us`, as htsim reads it for UEC and RoCE. For NDP it reads `ps`."""

    @model_validator(mode="after")
    def _check_files(self) -> Self:
        if self.start_unit and self.format != "htsim":
            raise InputError("applies only to format: htsim. Remove it.", key=("start_unit",))
        with under("path"):
            (rank_files if self.format == "chakra" else require_file)(self.path)
        return self

    @property
    def lists_flows(self) -> bool:
        return self.format in ("htsim", "hpcc")

    @property
    def why_no_trace(self) -> str | None:
        return "it is a Chakra trace already" if self.format == "chakra" else None

    def files_read(self) -> list[Path]:
        return list(rank_files(self.path).values()) if self.format == "chakra" else [self.path]
