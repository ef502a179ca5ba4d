"""The `checkpoint` and `data_loading` kinds."""

from railwright.workloads.kinds import WorkloadKind, deferred
from railwright.workloads.storage.findings import (
    checkpoint_findings,
    data_loading_findings,
    data_loading_what_ifs,
    limits,
    what_ifs,
)
from railwright.workloads.storage.jobs import checkpoint_job, data_loading_job
from railwright.workloads.storage.result import checkpoint_result, data_loading_result
from railwright.workloads.storage.settings import Checkpoint, DataLoading

_VIEW = "railwright.workloads.storage.view"

CHECKPOINT = WorkloadKind(
    settings=Checkpoint,
    job=checkpoint_job,
    result=checkpoint_result,
    findings=checkpoint_findings,
    what_ifs=what_ifs,
    limits=limits,
    describe=deferred(f"{_VIEW}:describe_checkpoint"),
    blocks=deferred(f"{_VIEW}:checkpoint_blocks"),
)

DATA_LOADING = WorkloadKind(
    settings=DataLoading,
    job=data_loading_job,
    result=data_loading_result,
    findings=data_loading_findings,
    what_ifs=data_loading_what_ifs,
    limits=limits,
    describe=deferred(f"{_VIEW}:describe_data_loading"),
    blocks=deferred(f"{_VIEW}:data_loading_blocks"),
)
