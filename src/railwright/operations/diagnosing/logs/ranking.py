"""Fits each suspect to a slow test's curve, and ranks them."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, get_args

import numpy as np

from railwright.arrays import Floats
from railwright.errors import InputError
from railwright.operations.diagnosing.logs.bench import Trial, busbw_GBps
from railwright.operations.diagnosing.logs.measured import Measured
from railwright.operations.diagnosing.logs.result import Tried, Verdict
from railwright.operations.diagnosing.logs.suspects import SUSPECTS, Ranged, Scene, Suspect, Variant

LATENCY_WEIGHT = 0.1
"""Of a size that latency alone decides, against one at full bandwidth. The model is less sure of the former."""
LARGEST_TOLERANCE, CURVE_TOLERANCE = 0.1, 0.25
AS_GOOD = 0.03
"""Misfits closer than this are within the noise of a run."""
LATENCY_BOUND_BYTES = 2**20
"""Up to this size, a collective across servers mostly waits for latency."""
_RATE_STEPS = 3


class Healthy(NamedTuple):
    """Another test on the same GPUs, which a suspect must leave as fast as it was."""

    name: str
    trial: Trial
    measured: Measured


def rank_suspects(
    scene: Scene, measured: Measured, expected_s: Floats, others: Sequence[Healthy], progress: Callable[[float], None]
) -> list[Tried]:
    """A suspect that would not slow this test is left out."""
    servers, tried = scene.bench.fabric.servers, []
    crosses = np.ptp(servers.domain(scene.trial.groups), axis=1).any() or "NCCL_MNNVL_ENABLE" in scene.trial.variables
    for at, (name, suspect) in enumerate(SUSPECTS.items()):
        progress(at / len(SUSPECTS))
        if crosses or not suspect.in_network:
            curves = list(_curves(scene, suspect, measured, expected_s))
            if curves:
                variant, time_s = min(curves, key=lambda curve: round(_misfit(measured, curve[1]), 2))
                tried.append(_judged(scene, name, variant, time_s, measured, others))

    # What the log shows needs no rival, unless it leaves a part of the slowness unexplained.
    explained = any(each.verdict == "shown by the log" and each.efficiency > 1 - LARGEST_TOLERANCE for each in tried)
    best = -math.inf if explained else min((each.misfit for each in tried if each.verdict == "fits"), default=0)
    for at, each in enumerate(tried):
        if each.verdict == "fits" and each.misfit > best + AS_GOOD:
            tried[at] = each.model_copy(update={"verdict": "fits less well"})
    return sorted(tried, key=lambda each: (get_args(Verdict).index(each.verdict), each.misfit))


def _misfit(measured: Measured, time_s: Floats) -> float:
    bandwidth = measured.sizes / measured.time_s
    weights = np.maximum(bandwidth / bandwidth.max(), LATENCY_WEIGHT)
    return float(np.average(np.abs(np.log(time_s / measured.time_s)), weights=weights))


def _curves(scene: Scene, suspect: Suspect, measured: Measured, expected_s: Floats) -> Iterator[tuple[Variant, Floats]]:
    """Variants are sifted at the largest size. The nearest, and any as near, then run at all sizes."""
    wanted_s, sifted = expected_s[-1] / measured.against(expected_s), []
    for each in suspect.variants(scene):
        with suppress(InputError):  # Not every design can be changed in every way.
            variant, last_s = (
                _fitted(scene, each, wanted_s) if isinstance(each, Ranged) else (each, _last_s(scene, each))
            )
            if last_s > expected_s[-1] * (1 + AS_GOOD):
                sifted.append((abs(math.log(last_s / wanted_s)), variant))
    nearest = min((distance for distance, _ in sifted), default=0)
    # Only a tree, at middling sizes, tells apart variants that are alike at the largest.
    most = 3 if scene.trial.op == "all_reduce" else 1
    sifted.sort(key=lambda each: round(each[0], 2))
    for variant in [variant for distance, variant in sifted if distance <= nearest + AS_GOOD][:most]:
        yield variant, _time_s(scene, variant, roughly=nearest > 2 * CURVE_TOLERANCE)


def _time_s(scene: Scene, variant: Variant, roughly: bool) -> Floats:
    """A variant with a seed is about the hashes, so they are never left out."""
    return scene.bench.time_s(variant.trial, variant.changes, variant.seed, roughly and variant.seed is None)


def _last_s(scene: Scene, variant: Variant) -> float:
    trial = replace(variant.trial, sizes=variant.trial.sizes[-1:])
    return float(_time_s(scene, variant._replace(trial=trial), roughly=True)[0])


def _fitted(scene: Scene, ranged: Ranged, wanted_s: float) -> tuple[Variant, float]:
    """At the rate within its range that comes nearest."""
    path, rate_bps = ranged.path, ranged.path.fastest
    for _ in range(_RATE_STEPS):
        last_s = _last_s(scene, variant := ranged.at(rate_bps))
        better_bps = float(f"{np.clip(rate_bps * last_s / wanted_s, path.slowest, path.fastest):.2g}")
        if better_bps == rate_bps:
            break
        rate_bps = better_bps
    return variant._replace(rate_fitted=True), last_s


def _judged(
    scene: Scene, name: str, variant: Variant, time_s: Floats, measured: Measured, others: Sequence[Healthy]
) -> Tried:
    misfit, efficiency = _misfit(measured, time_s), measured.against(time_s)
    fits = abs(math.log(efficiency)) <= LARGEST_TOLERANCE and misfit <= CURVE_TOLERANCE
    verdict: Verdict = "fits" if fits else "does not fit"
    evidence = None
    if clue := SUSPECTS[name].clue(scene.debug, scene.nics):
        verdict, evidence = "shown by the log" if clue.guilty else "ruled out", clue.words
    elif fits and (other := next((each for each in others if _would_slow(scene, variant, each)), None)):
        verdict, evidence = "ruled out", f"it would also slow {other.name}"
    elif fits and variant.rate_fitted and measured.sizes[0] > LATENCY_BOUND_BYTES:
        verdict, evidence = "cannot tell", "its rate is fitted, and no small size checks it"
    return Tried(
        name=name,
        description=variant.words,
        verdict=verdict,
        evidence=evidence,
        misfit=misfit,
        efficiency=efficiency,
        busbw_GBps=busbw_GBps(scene.trial, time_s).tolist(),
        set=variant.changes | ({} if variant.seed is None else {"simulation.seed": variant.seed}),
        confirm=SUSPECTS[name].confirm,
    )


def _would_slow(scene: Scene, variant: Variant, other: Healthy) -> bool:
    last_s = _last_s(scene, variant._replace(trial=replace(other.trial, groups=variant.trial.groups)))
    return bool(last_s > other.measured.time_s[-1] * (1 + CURVE_TOLERANCE))
