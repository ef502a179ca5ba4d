"""The process that makes runs: an order on each line of its input, and a result on each line of its output."""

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
from railwright.run.plan import plan_design
from railwright.run.simulate import simulate_design
from railwright.studies.runs.order import Order
from railwright.studies.runs.result import Cost, Failure, RunResult, Summary


def carry_out(order: Order) -> RunResult:
    began, order = time.perf_counter(), order.with_files_at(order.copies)
    try:
        design = Design.model_validate(order.design)  # It is whole, so there is nothing to merge.
        simulate = order.simulate and (design.workloads or not order.price)
        found = _simulated(design) if simulate else {}
        try:
            found["cost"] = _cost(design) if order.price else None
        except InputError as error:
            if not simulate or error.key[:1] == ("costing",):  # a misspelt quote is no lack of a price
                raise
            found["unpriced"] = _refusal(error, order)
    except InputError as error:
        found = {"failure": _refusal(error, order)}
    except MemoryError:
        return RunResult.crashed("it ran out of memory. Run fewer at once, or make the design smaller.")
    except Exception as error:
        return RunResult.crashed(f"Railwright met a fault of its own ({error!r}). `simulate` shows where.")
    return RunResult(**found, wall_s=time.perf_counter() - began)


def _simulated(design: Design) -> dict[str, Any]:
    outcome = simulate_design(design)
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


def _refusal(error: InputError, order: Order) -> Failure:
    """Names the user's files, where the run had copies."""
    for path, name in order.files.items():
        here = display(Path(path))
        error.cause, error.place = error.cause.replace(here, name), error.place and error.place.replace(here, name)
    return Failure.of(error)


def _listen(orders: SimpleQueue[bytes]) -> None:
    for line in sys.stdin.buffer:
        orders.put(line)
    os._exit(0)  # The study has ended or was killed, so nobody waits for the run in progress.


def serve() -> None:
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing that is printed passes for a result
    orders: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_listen, args=(orders,), daemon=True).start()
    while True:
        result = carry_out(Order.model_validate_json(orders.get()))
        results.write(result.model_dump_json().encode() + b"\n")
        results.flush()


if __name__ == "__main__":
    serve()
