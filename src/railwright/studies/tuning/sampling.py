"""Optuna's sampler, asked in batches whose size does not depend on the number of workers."""

import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import ModuleType

from railwright.extras import import_extra
from railwright.studies.tuning.space import Space, Values

LEAST_BATCH, ROUNDS = 4, 16
RANDOM_TRIALS = 8


def require_optuna() -> ModuleType:
    return import_extra("optuna", needed_by="tune", extra="tune")


def explore(space: Space, trials: int, seed: int, evaluate: Callable[[list[Values]], Sequence[float]]) -> None:
    """Hands batches to `evaluate`, which gives each a loss to minimise. The design and the defaults come first."""
    optuna = require_optuna()
    ranges = {}
    for knob in space.knobs:
        low, high = knob.bounds
        ranges[knob.key] = optuna.distributions.FloatDistribution(low, high, log=low > 0)
    with _quiet(optuna):
        sampler = optuna.samplers.TPESampler(
            seed=seed % 2**32, n_startup_trials=RANDOM_TRIALS, multivariate=True, constant_liar=True
        )
        study = optuna.create_study(sampler=sampler)
        defaults, designed = space.defaults(), space.designed()
        starts = [defaults | designed]
        if starts[0] != defaults:
            starts.append(defaults)
        for start in starts:
            study.enqueue_trial({knob.key: knob.snapped(start[knob.key]) for knob in space.knobs if knob.key in start})
    batch = max(LEAST_BATCH, math.ceil(trials / ROUNDS))
    for done in range(0, trials, batch):
        with _quiet(optuna):
            asked = [study.ask(ranges) for _ in range(min(batch, trials - done))]
        scores = evaluate([space.allowed(trial.params) for trial in asked])
        with _quiet(optuna):
            for trial, score in zip(asked, scores, strict=True):
                study.tell(trial, score)


@contextmanager
def _quiet(optuna: ModuleType) -> Iterator[None]:
    level = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
            yield
    finally:
        optuna.logging.set_verbosity(level)
