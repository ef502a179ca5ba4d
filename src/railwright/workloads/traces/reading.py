"""From a trace's files to its job."""

from railwright.errors import InputError
from railwright.files import display
from railwright.formats.traces.chakra.reader import read_chakra
from railwright.formats.traces.hpcc import read_hpcc
from railwright.formats.traces.htsim import read_htsim
from railwright.formats.traces.simai import read_simai
from railwright.workloads.base import Context, Job
from railwright.workloads.traces.chakra import chakra_job
from railwright.workloads.traces.flows import flows_job
from railwright.workloads.traces.settings import Replay
from railwright.workloads.traces.simai import simai_job


def replay_job(settings: Replay, context: Context) -> Job:
    if settings.lists_flows:
        flows = (
            read_hpcc(settings.path)
            if settings.format == "hpcc"
            else read_htsim(settings.path, settings.start_unit or "us")
        )
        return flows_job(
            flows, settings.format, context, by_name=settings.format == "hpcc" and not settings.placement_key
        )
    if settings.format == "chakra":
        job = chakra_job(read_chakra(settings.path), context)
    else:
        job = simai_job(read_simai(settings.path), context)
    if not len(job.schedule.transfers) and not job.schedule.operations.duration_s.any():
        raise InputError("has nothing that takes time on these GPUs.", place=display(settings.path))
    return job
