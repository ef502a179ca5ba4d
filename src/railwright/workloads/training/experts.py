"""How unevenly tokens fall on the GPUs that hold the experts."""

from functools import lru_cache

import numpy as np

DRAWS = 2**17  # Of an expert's load, over as many layers as that makes.
MANY_TOKENS = 2**40  # More would change nothing, and overflow the draws.


@lru_cache(maxsize=1024)  # A search of layouts asks for the same few again and again.
def busiest_load(experts: int, gpus: int, tokens: int, top_k: int, skew: float, seed: int) -> float:
    """The load of the busiest GPU over that of the mean one, on average, when `tokens` each pick `top_k` experts."""
    if gpus == 1:
        return 1.0
    tokens = min(tokens, MANY_TOKENS)
    rng, shape = np.random.default_rng([seed, *b"experts"]), (max(DRAWS // experts, 1), experts)
    popularity = rng.lognormal(0, np.sqrt(np.log1p(skew**2)), shape)
    picked = np.minimum(top_k * popularity / popularity.sum(axis=1, keepdims=True), 1)
    for _ in range(top_k):
        # A token picks an expert at most once, so what the favourites cannot take goes to the others.
        full = picked >= 1
        rest = np.where(full, 0, picked).sum(axis=1, keepdims=True)
        left = top_k - full.sum(axis=1, keepdims=True)
        picked = np.where(full, 1, np.minimum(picked * left / np.maximum(rest, 1e-300), 1))
        if not full.any():
            break
    load = (
        rng.multinomial(tokens * top_k, picked / picked.sum(axis=1, keepdims=True))
        .reshape(len(picked), gpus, -1)
        .sum(axis=2)
    )
    return float(max(load.max(axis=1).mean() / (tokens * top_k / gpus), 1.0))
