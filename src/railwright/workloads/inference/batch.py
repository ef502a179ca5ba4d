"""Continuous batching: which requests share each iteration, within the KV cache and a budget of tokens."""

from bisect import bisect_left
from collections import OrderedDict, deque
from heapq import heappop, heappush
from itertools import takewhile
from typing import NamedTuple

from railwright.formats.request_trace import BLOCK_TOKENS
from railwright.workloads.inference.costs import Costs
from railwright.workloads.inference.layout import Role
from railwright.workloads.inference.request_log import RequestLog
from railwright.workloads.inference.traffic import Traffic


class Stretch(NamedTuple):
    """Iterations of an unchanged batch. Each is a little longer than the last, as the contexts grow."""

    iterations: int
    first_s: float
    """Without traffic that leaves the scale-up domain."""
    growth_s: float
    tokens: int
    """In one iteration of the busiest group."""
    chunks: list[tuple[int, int]]
    """Requests in prefill, and how many tokens of each."""

    def duration_s(self, iterations: int) -> float:
        return iterations * (self.first_s + self.growth_s * (iterations - 1) / 2)

    def cut(self, after_s: float) -> "Stretch":
        """Up to the end of the iteration that is running after so long."""
        return self._replace(iterations=bisect_left(range(self.iterations), after_s, lo=1, key=self.duration_s))


class PrefixCache:
    """Earlier prompts, in the part of a KV cache that running requests leave free.

    The least recently used block goes first, and a prompt's end before its beginning.
    """

    def __init__(self) -> None:
        self._blocks: OrderedDict[int, None] = OrderedDict()

    def cached_tokens(self, blocks: list[int], prompt_tokens: int) -> int:
        """The last token is always prefilled again, since that gives the first output token."""
        known = sum(1 for _ in takewhile(self._blocks.__contains__, blocks))
        return min(known * BLOCK_TOKENS, prompt_tokens - 1)

    def keep(self, blocks: list[int]) -> None:
        for block in reversed(blocks):
            self._blocks[block] = None
            self._blocks.move_to_end(block)

    def shrink_to(self, tokens: int) -> None:
        while len(self._blocks) * BLOCK_TOKENS > tokens:
            self._blocks.popitem(last=False)


class Batch:
    """The requests that pass through a replica together. Requests are numbers into the log.

    One is admitted, in order of arrival, when the next iteration has tokens to spare and the cache has room for all
    that it will need. So none is ever evicted.
    """

    def __init__(self, log: RequestLog, costs: Costs, traffic: Traffic, role: Role) -> None:
        self._log, self._costs, self.traffic, self.role = log, costs, traffic, role
        self._groups = costs.parallel.ep
        self.capacity_tokens = costs.cache_tokens * self._groups
        self.waiting: deque[int] = deque()
        self._prefilling: dict[int, int] = {}  # How much of each prompt is in the cache.
        self._decoding: list[tuple[int, int]] = []  # A heap, by the iteration that ends each request.
        self._prefixes = PrefixCache()
        self._admitted = self._held_tokens = self._context_tokens = 0
        self.iterations = self.decode_tokens = self.decode_iterations = self.peak_tokens = 0
        self.cache_was_full = False

    def cached_tokens(self, request: int) -> int:
        return self._prefixes.cached_tokens(self._log.blocks(request), self._log.input_tokens[request])

    def admit(self, now_s: float) -> list[int]:
        log, runtime, admitted = self._log, self._costs.runtime, []
        spare = runtime.batch_tokens * self._groups - len(self._decoding) - sum(map(self._next_chunk, self._prefilling))
        while self.waiting and self._admitted < runtime.batch_sequences * self._groups:
            if spare <= 0 and self.role != "decode":
                break
            if (held := self._held_tokens + self._room(self.waiting[0])) > self.capacity_tokens:
                self.cache_was_full = True
                break
            admitted.append(request := self.waiting.popleft())
            self._admitted += 1
            self._held_tokens = held
            self.peak_tokens = max(self.peak_tokens, held)
            if self.role == "decode":
                log.sending_s[request] = now_s
            else:
                self._prefilling[request] = log.cached_tokens[request] = self.cached_tokens(request)
                self._prefixes.shrink_to(self.capacity_tokens - held)
                log.started_s[request], spare = now_s, spare - self._next_chunk(request)
        return admitted

    def plan(self, slowness: float) -> Stretch | None:
        """Each request in decode gets a token. Prefill fills the rest of the budget, in the group with most room."""
        costs, decoding = self._costs, len(self._decoding)
        if not decoding and not self._prefilling:
            return None
        busiest, chunks, ending, pairs = -(-decoding // self._groups), [], 0, 0.0
        most_tokens = busiest
        loads = [(busiest, 0.0)] * self._groups if self._prefilling else []
        for request, done in self._prefilling.items():
            tokens, group_pairs = loads[0]
            if tokens >= costs.runtime.batch_tokens:
                break
            prompt = self._log.input_tokens[request]
            chunk = min(prompt - done, costs.runtime.batch_tokens - tokens)
            tokens, group_pairs = tokens + chunk, group_pairs + chunk * (done + (chunk + 1) / 2)
            heappop(loads)
            heappush(loads, (tokens, group_pairs))
            chunks.append((request, chunk))
            most_tokens = max(most_tokens, tokens)
            pairs = max(pairs, group_pairs)
            if done + chunk == prompt:
                ending += 1

        context = self._context_tokens * busiest / decoding if decoding else 0
        compute_s = (
            costs.layers_s(most_tokens)
            + costs.experts_s(decoding + sum(chunk for _, chunk in chunks))
            + costs.context_token_s * context
            + costs.prompt_pair_s * pairs
            + costs.sampling_s(-(-(decoding + ending) // self._groups))
        )
        first_s = slowness * compute_s + sum(exchange.at(most_tokens) for exchange in self.traffic.inside)
        if chunks:
            first_s = max(first_s, costs.launch_s)
        iterations = 1 if chunks or self.traffic.crossing else self._decoding[0][0] - self.iterations
        return Stretch(iterations, first_s, slowness * costs.context_token_s * busiest, most_tokens, chunks)

    def complete(self, stretch: Stretch) -> tuple[list[int], list[int]]:
        """The requests that have now finished prefill, and those that have finished decoding."""
        log, decoding, prefilled, decoded = self._log, len(self._decoding), [], []
        self.iterations += stretch.iterations
        self.decode_iterations += stretch.iterations * (decoding > 0)
        self.decode_tokens += stretch.iterations * decoding
        self._context_tokens += stretch.iterations * decoding
        while self._decoding and self._decoding[0][0] <= self.iterations:
            decoded.append(request := heappop(self._decoding)[1])
            self._context_tokens -= log.input_tokens[request] + log.output_tokens[request]
        for request, chunk in stretch.chunks:
            self._prefilling[request] += chunk
            if self._prefilling[request] == log.input_tokens[request]:
                del self._prefilling[request]
                self._prefixes.keep(log.blocks(request))
                prefilled.append(request)
        return prefilled, decoded

    def start_decoding(self, request: int) -> None:
        """Between iterations. The first token came with prefill."""
        heappush(self._decoding, (self.iterations + self._log.output_tokens[request] - 1, request))
        self._context_tokens += self._log.input_tokens[request] + 1

    def release(self, request: int) -> None:
        self._admitted -= 1
        self._held_tokens -= self._room(request)

    def _next_chunk(self, request: int) -> int:
        return min(self._log.input_tokens[request] - self._prefilling[request], self._costs.runtime.batch_tokens)

    def _room(self, request: int) -> int:
        log = self._log
        return int(log.input_tokens[request] + (self.role != "prefill") * log.output_tokens[request])
