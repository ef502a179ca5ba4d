"""A workload's result beside other jobs, against its result alone."""

from collections.abc import Mapping

import numpy as np

from railwright.arrays import Ints
from railwright.engine.trace import Trace
from railwright.results.records import Concurrency, WorkloadResult


def beside_others(
    name: str, result: WorkloadResult, alone: WorkloadResult, traces: Mapping[str, Trace], ranks: Mapping[str, Ints]
) -> WorkloadResult:
    others = [other for other in traces if other != name]
    others_end_s = max(traces[other].delivered_s.max() for other in others)
    concurrency = Concurrency(
        gpus=len(ranks[name]),
        alone_s=alone.time_s,
        overlap=min(others_end_s / traces[name].delivered_s.max(), 1.0),
        shares_gpus_with=[other for other in others if np.isin(ranks[name], ranks[other]).any()],
    )
    return result.model_copy(update={"slowdown": result.slowdown_against(alone), "concurrency": concurrency})
