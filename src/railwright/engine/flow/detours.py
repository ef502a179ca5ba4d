"""A first-order model of adaptive routing that may leave the shortest paths.

Switches detour packets once the direct links queue. So each set of transfers detours just enough traffic to minimise
the load of its busiest link. Single flows all detour the same share, which is chosen as if they ran together.
"""

import numpy as np

from railwright.arrays import Floats, Ints, Ragged, offsets, sum_by
from railwright.engine.flow.router import Loads, Routed
from railwright.fabric.network import Fabric
from railwright.schedule import Transfers

SHARES = np.linspace(0, 1, 65)


def blend(fabric: Fabric, transfers: Transfers, direct: Routed, detoured: Routed) -> Routed:
    _, crowd = np.unique(np.where(transfers.rows > 1, np.arange(len(transfers)), -1), return_inverse=True)
    both = Loads.join([direct.loads, detoured.loads])
    is_detour = np.arange(len(both.link)) >= len(direct.loads.link)
    busy_s = both.weight / fabric.link_payload_bytes_per_s[both.link]
    rows = Ragged(offsets(np.bincount(crowd[both.owner])), np.argsort(crowd[both.owner], kind="stable"))
    best = [_best_share(2 * both.link[rows[at]] + is_detour[rows[at]], busy_s[rows[at]]) for at in range(len(rows))]
    share = np.array(best)[crowd]

    weight = both.weight * np.where(is_detour, share[both.owner], 1 - share[both.owner])
    used = weight > 0
    keys, which = np.unique(both.owner[used].astype(np.int64) * fabric.links + both.link[used], return_inverse=True)
    owner, link = (column.astype(np.int32) for column in np.divmod(keys, fabric.links))
    longer = np.repeat(share > 0, transfers.rows)
    return direct._replace(
        loads=Loads(owner, link, sum_by(which, weight[used])),
        latency_s=np.where(longer, detoured.latency_s, direct.latency_s),
        s_per_byte=np.where(longer, detoured.s_per_byte, direct.s_per_byte),
    )


def _best_share(slot: Ints, busy_s: Floats) -> float:
    """A slot is twice a link, plus one for the load that it has with detours."""
    direct, detoured = sum_by(slot, busy_s, (int(slot.max()) | 1) + 1).reshape(-1, 2).T
    floor = np.minimum(direct, detoured).max()
    matters = np.maximum(direct, detoured) >= floor
    direct, change = direct[matters], (detoured - direct)[matters]
    worst = np.array([(direct + share * change).max() for share in SHARES])
    return float(SHARES[np.argmax(worst <= worst.min() * (1 + 1e-9))])
