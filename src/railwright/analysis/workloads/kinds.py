"""Which analysis belongs to which workload."""

from collections.abc import Callable
from typing import Any

from railwright.analysis.records import WorkloadResult
from railwright.analysis.workloads.collective import collective_result
from railwright.analysis.workloads.flows import flows_result
from railwright.analysis.workloads.inference import inference_result
from railwright.analysis.workloads.replay import flow_trace_result, program_result
from railwright.analysis.workloads.storage import checkpoint_result, data_loading_result
from railwright.analysis.workloads.training import training_result
from railwright.engine.trace import Trace
from railwright.fabric.network import Fabric
from railwright.workload.base import Job
from railwright.workload.collectives.sweep import CollectiveJob
from railwright.workload.flows.settings import FlowsJob
from railwright.workload.inference.job import InferenceJob
from railwright.workload.storage.checkpoint import CheckpointJob
from railwright.workload.storage.data_loading import DataLoadingJob
from railwright.workload.traces.jobs import FlowTraceJob, ProgramJob
from railwright.workload.training.step import TrainingJob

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
