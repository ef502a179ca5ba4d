"""The process that makes runs: a request on each line of its input, and a result on each line of its output."""

import gc
import os
import sys
import time
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import Any

from railwright.design import Design
from railwright.errors import InputError
from railwright.files import display
from railwright.memory import tune_memory
from railwright.run.plan import plan_design
from railwright.run.simulate import simulate_design
from railwright.studies.runs.request import RunRequest
from railwright.studies.runs.result import Cost, Failure, RunResult, Summary


def execute(request: RunRequest) -> RunResult:
    began, request = time.perf_counter(), request.with_files_at(request.copies)
    try:
        request.require_plugins()
        design = Design.model_validate(request.design)  # It is whole, so there is nothing to merge.
        simulate = request.simulate and (design.workloads or not request.price)
        found = _simulated(design) if simulate else {}
        try:
            found["cost"] = _cost(design) if request.price else None
        except InputError as error:
            if not simulate or error.key[:1] == ("costing",):  # a misspelt quote is no lack of a price
                raise
            found["unpriced"] = _refusal(error, request)
    except InputError as error:
        found = {"failure": _refusal(error, request)}
    except MemoryError:
        return RunResult.crashed("it ran out of memory. Run fewer at once, or make the design smaller.")
    except Exception as error:
        return RunResult.crashed(f"Railwright met a fault of its own ({error!r}). `simulate` shows where.")
    return RunResult(**found, wall_s=time.perf_counter() - began)


def _simulated(design: Design) -> dict[str, Any]:
    outcome = simulate_design(design, draws_hashes=False)
    return {
        "workloads": outcome.document()["workloads"],
        "measures": {name: result.measure for name, result in outcome.workloads.items()},
        "summaries": {
            name: Summary.model_validate(result, from_attributes=True) for name, result in outcome.workloads.items()
        },
        "findings": outcome.findings,
        "cannot_see": outcome.cannot_see,
    }


def _cost(design: Design) -> Cost:
    return Cost.model_validate(plan_design(design).model_dump(mode="json", include=set(Cost.model_fields)))


def _refusal(error: InputError, request: RunRequest) -> Failure:
    """Names the user's files, where the run had copies."""
    for path, name in request.files.items():
        here = display(Path(path))
        error.cause, error.place = error.cause.replace(here, name), error.place and error.place.replace(here, name)
    return Failure.of(error)


def _listen(requests: SimpleQueue[bytes]) -> None:
    for line in sys.stdin.buffer:
        requests.put(line)
    os._exit(0)  # The study has ended or was killed, so nobody waits for the run in progress.


def serve() -> None:
    tune_memory()
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing that is printed passes for a result
    requests: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_listen, args=(requests,), daemon=True).start()
    while True:
        result = execute(RunRequest.model_validate_json(requests.get()))
        results.write(result.model_dump_json().encode() + b"\n")
        results.flush()
        gc.collect(1)  # Collections are now rare, and a run's cycles may hold large arrays.


if __name__ == "__main__":
    serve()
