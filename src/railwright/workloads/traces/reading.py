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
    return FORMATS[settings.format](settings, context)


def _chakra(settings: Replay, context: Context) -> Job:
    return _require_work(chakra_job(read_chakra(settings.path), context), settings)


def _simai(settings: Replay, context: Context) -> Job:
    return _require_work(simai_job(read_simai(settings.path), context), settings)


def _htsim(settings: Replay, context: Context) -> Job:
    return flows_job(read_htsim(settings.path, settings.start_unit or "us"), "htsim", context, by_name=False)


def _hpcc(settings: Replay, context: Context) -> Job:
    return flows_job(read_hpcc(settings.path), "hpcc", context, by_name=not settings.placement_key)


def _require_work(job: Job, settings: Replay) -> Job:
    if not len(job.schedule.transfers) and not job.schedule.operations.duration_s.any():
        raise InputError("has nothing that takes time on these GPUs.", place=display(settings.path))
    return job


FORMATS = {"chakra": _chakra, "simai": _simai, "htsim": _htsim, "hpcc": _hpcc}
