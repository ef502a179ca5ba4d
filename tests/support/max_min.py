"""Max-min fairness by the textbook method, solved from scratch at every event."""

import numpy as np


def fair_rates(weights, capacities):
    """All rates rise together, and those on a full link stop. `weights` has one row per flow."""
    rates, rising = np.zeros(len(weights)), np.ones(len(weights), bool)
    while rising.any():
        demand = weights[rising].sum(axis=0)
        room = capacities - rates[~rising] @ weights[~rising]
        levels = np.divide(room, demand, out=np.full(len(room), np.inf), where=demand > 0)
        held = rising & (weights[:, levels.argmin()] > 0)
        rates[held], rising = levels.min(), rising & ~held
    return rates


def finish_times(weights, capacities, sizes, starts):
    left, finish, now = np.array(sizes, float), np.full(len(sizes), np.nan), 0.0
    while np.isnan(finish).any():
        active = np.flatnonzero(np.isnan(finish) & (starts <= now))
        rates = fair_rates(weights[active], capacities)
        ends = now + left[active] / rates
        then = min([*ends, *starts[starts > now]])
        left[active] -= rates * (then - now)
        finish[active[ends <= then]], now = then, then
    return finish
