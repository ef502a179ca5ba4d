"""The connections over which prefill replicas send the KV cache to decode replicas."""

from dataclasses import dataclass

import numpy as np

from railwright.arrays import Ints
from railwright.schedule import Pattern, ScheduleBuilder, Transfers

MAX_CONNECTED_PAIRS = 16_384
"""Beyond so many pairs of groups, a prefill replica is connected only to some decode replicas, evenly spaced."""


@dataclass(frozen=True)
class KvTransfer:
    peers: Ints
    """The decode replicas of each prefill replica."""
    templates: Ints
    """By prefill replica, peer and group. Each sends the cache of one token."""

    @classmethod
    def of(
        cls, builder: ScheduleBuilder, rank_group: int, prefill: Ints, decode: Ints, bytes_per_token: float
    ) -> "KvTransfer":
        """Ranks are indexed by replica, group, stage and tensor shard. Each GPU takes its shard from its like."""
        senders, receivers, groups = len(prefill), len(decode), max(prefill.shape[1], decode.shape[1])
        reach = min(max(MAX_CONNECTED_PAIRS // (senders * groups), -(-receivers // senders)), receivers)
        peers = (np.arange(senders)[:, None] + np.arange(reach) * receivers // reach) % receivers
        templates = np.empty((senders, reach, groups), np.int32)
        for sender, peer, group in np.ndindex(senders, reach, groups):
            src = prefill[sender, group % prefill.shape[1]].reshape(-1)
            dst = decode[peers[sender, peer], group % decode.shape[1]].reshape(-1)
            rows = max(len(src), len(dst))
            ends = (ranks[np.arange(rows) * len(ranks) // rows] for ranks in (src, dst))
            shards = builder.add_set(Transfers.of(Pattern.TOGETHER, *ends, share=1 / rows))
            templates[sender, peer, group] = builder.add(rank_group, "kv", [], 0.0, shards, bytes_per_token)
        return cls(peers, templates)
