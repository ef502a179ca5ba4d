"""Spends a budget of packet-hops on the weightiest signatures."""

import numpy as np

from railwright.arrays import Flags
from railwright.engine.packet import PacketOptions
from railwright.run.fidelity.observing import Observed, observe
from railwright.run.fidelity.signatures import Signatures
from railwright.run.fidelity.slowdowns import Slowdowns, slowdowns_from
from railwright.run.fidelity.survey import Survey

MOST_SAMPLES = 6
LEAST_SHARE = 0.04
"""Of the budget, for one sample."""
SETUP_HOPS = 3
"""Building a link for a sample takes as long as so many packet-hops."""
FULL_WEIGHT = 0.3
"""Traffic that weighs less in the run's time gets less of the budget."""
LEAST_BUDGET = 0.2
ENOUGH_COVERED = 0.98
"""Of the weight."""
STREAM_COVERED = 0.5
"""A stream has many signatures that differ little, and a short second sample of it would show less than the first."""


def sampled(survey: Survey, budget: float, options: PacketOptions) -> Slowdowns:
    signatures = Signatures(survey)
    weight = signatures.weight
    budget = left = budget * float(np.clip(np.sqrt(weight.sum() / FULL_WEIGHT), LEAST_BUDGET, 1))
    known, observed = np.zeros(len(signatures), bool), list[Observed]()
    while not observed or (
        len(observed) < MOST_SAMPLES
        and left > LEAST_SHARE * budget
        and weight[known].sum() < _enough(survey, observed[0]) * weight.sum()
    ):
        signature = int(np.argmax(np.where(known, -1, weight)))
        share = _share(survey, signatures, signature, known)
        # In steps, so that a what-if that changes the weights a little still finds the sample that it repeats.
        own = 2 ** (np.floor(4 * np.log2(max(share * left, LEAST_SHARE * budget))) / 4)
        observed.append(observe(survey, signatures, known, signatures.typical(signature), float(own), options.threads))
        known[signatures.of[observed[-1].number]] = True
        left -= observed[-1].comparison.hops + SETUP_HOPS * survey.fabric.links
        options.progress(min(1 - left / budget, 1))
    return slowdowns_from(survey, signatures, observed)


def _enough(survey: Survey, first: Observed) -> float:
    is_alike = first.is_stream and survey.is_even and len(survey.fabric.faults.changes) == 1
    return STREAM_COVERED if is_alike else ENOUGH_COVERED


def _share(survey: Survey, signatures: Signatures, signature: int, known: Flags) -> float:
    """Of what is left: by the weight of all that moves at the same time, since one sample shows it all."""
    moment_s = survey.began_s[signatures.typical(signature)]
    suspects = signatures.operations
    beside = suspects[
        (survey.began_s[suspects] <= moment_s) & (moment_s <= survey.trace.delivered_s[suspects] * (1 - 1e-9))
    ]
    shown = np.zeros(len(signatures), bool)
    shown[signatures.of[beside]] = shown[signature] = True
    weight = signatures.weight * ~known
    return float(max(weight[shown].sum() / weight.sum(), 0.5)) if weight.sum() else 1.0
