"""The `trace` workload."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, model_validator

from railwright.errors import InputError, under
from railwright.files import absolute, display, require_file
from railwright.formats.traces.base import StartUnit
from railwright.formats.traces.chakra.rank_files import rank_files
from railwright.settings import IN_DESIGN_FOLDER
from railwright.workloads.base import Context, Job, WorkloadSettings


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

    def job(self, context: Context) -> Job:
        # Every design loads these settings, and few need the readers.
        from railwright.formats.traces.chakra.reader import read_chakra
        from railwright.formats.traces.hpcc import read_hpcc
        from railwright.formats.traces.htsim import read_htsim
        from railwright.formats.traces.simai import read_simai
        from railwright.workloads.traces.chakra import chakra_job
        from railwright.workloads.traces.flows import flows_job
        from railwright.workloads.traces.simai import simai_job

        if self.lists_flows:
            flows = read_hpcc(self.path) if self.format == "hpcc" else read_htsim(self.path, self.start_unit or "us")
            return flows_job(flows, self.format, context, by_name=self.format == "hpcc" and not self.placement_key)
        if self.format == "chakra":
            job = chakra_job(read_chakra(self.path), context)
        else:
            job = simai_job(read_simai(self.path), context)
        if not len(job.schedule.transfers) and not job.schedule.operations.duration_s.any():
            raise InputError("has nothing that takes time on these GPUs.", place=display(self.path))
        return job
