"""Which analysis belongs to which workload."""

from collections.abc import Callable
from typing import Any

from railwright.engine.trace import Trace
from railwright.fabric.network import Fabric
from railwright.results.records import WorkloadResult
from railwright.results.workloads.collective import collective_result
from railwright.results.workloads.flows import flows_result
from railwright.results.workloads.inference import inference_result
from railwright.results.workloads.replay import flow_trace_result, program_result
from railwright.results.workloads.storage import checkpoint_result, data_loading_result
from railwright.results.workloads.training import training_result
from railwright.workloads.base import Job
from railwright.workloads.collectives.sweep import CollectiveJob
from railwright.workloads.flows.settings import FlowsJob
from railwright.workloads.inference.job import InferenceJob
from railwright.workloads.storage.checkpoint import CheckpointJob
from railwright.workloads.storage.data_loading import DataLoadingJob
from railwright.workloads.traces.jobs import FlowTraceJob, ProgramJob
from railwright.workloads.training.step import TrainingJob

_ANALYSES: dict[type[Job], Callable[[Any, Fabric, Trace], WorkloadResult]] = {
    TrainingJob: training_result,
    CollectiveJob: collective_result,
    FlowsJob: flows_result,
    InferenceJob: inference_result,
    CheckpointJob: checkpoint_result,
    DataLoadingJob: data_loading_result,
    FlowTraceJob: flow_trace_result,
    ProgramJob: program_result,
}


def analyse(job: Job, fabric: Fabric, trace: Trace) -> WorkloadResult:
    return _ANALYSES[type(job)](job, fabric, trace)
