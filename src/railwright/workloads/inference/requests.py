"""What clients ask for, and when."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from railwright.arrays import Ints
from railwright.errors import InputError
from railwright.formats.request_trace import MAX_TOKENS, RequestTrace, read_requests
from railwright.settings import InputFile, Settings

MAX_REQUESTS = 1_000_000
DEFAULT_COUNT, DEFAULT_RATE, DEFAULT_INPUT_TOKENS, DEFAULT_OUTPUT_TOKENS = 1000, 1.0, 1024, 256


class Requests(Settings):
    """The requests: from a trace, or arriving at random."""

    file: InputFile | None = None
    """A trace: Azure's CSV, or Mooncake's `.jsonl`."""
    count: int | None = Field(None, ge=1, le=MAX_REQUESTS)
    """How many requests there are. By default 1,000, or the whole trace."""
    rate: float | None = Field(None, ge=1e-3, le=1e9)
    """Requests per second, by default 1. A trace is played faster or slower to reach it."""
    concurrency: int | None = Field(None, ge=1, le=MAX_REQUESTS)
    """In place of a rate: so many clients start together, and each asks again once it has its response."""
    input_tokens: int | None = Field(None, ge=1, le=MAX_TOKENS)
    """The mean prompt, by default 1,024 tokens."""
    output_tokens: int | None = Field(None, ge=1, le=MAX_TOKENS)
    """The mean output, by default 256 tokens."""
    spread: float | None = Field(None, ge=0, le=4)
    """The standard deviation of both lengths over their mean. They are log-normal; by default all are alike."""

    @model_validator(mode="after")
    def _check_one_source(self) -> Self:
        if self.rate and self.concurrency:
            raise InputError("cannot stand beside `rate`. Remove one of them.", key=("concurrency",))
        for key in ("input_tokens", "output_tokens", "spread"):
            if self.file and getattr(self, key) is not None:
                raise InputError("cannot stand beside `file`, which has the lengths. Remove one of them.", key=(key,))
        return self

    def trace(self, rng: np.random.Generator) -> RequestTrace:
        if self.file:
            return self._played(read_requests(self.file))
        count = self.count or DEFAULT_COUNT
        gaps_s = rng.exponential(1 / (self.rate or DEFAULT_RATE), count - 1)
        return RequestTrace(
            np.append(0.0, np.cumsum(gaps_s)),
            self._lengths(self.input_tokens or DEFAULT_INPUT_TOKENS, count, rng),
            self._lengths(self.output_tokens or DEFAULT_OUTPUT_TOKENS, count, rng),
        )

    def _lengths(self, mean: int, count: int, rng: np.random.Generator) -> Ints:
        variance = np.log1p((self.spread or 0) ** 2)
        lengths: Ints = np.rint(mean * rng.lognormal(-variance / 2, np.sqrt(variance), count)).astype(np.int64)
        return lengths.clip(1, MAX_TOKENS)

    def _played(self, trace: RequestTrace) -> RequestTrace:
        held = len(trace.sent_s)
        count = self.count or held
        if count > held:
            raise InputError(f"the trace has only {held:,} requests.", key=("count",))
        if count > MAX_REQUESTS:
            cause = (
                f"the trace has {held:,} requests, over the limit of {MAX_REQUESTS:,}. Set `count` to use the first."
            )
            raise InputError(cause, key=("file",))
        sent_s = trace.sent_s[:count]
        if self.rate:
            if not sent_s[-1]:
                raise InputError("these requests all have one timestamp, so they have no rate.", key=("rate",))
            sent_s = sent_s * ((count - 1) / self.rate / sent_s[-1])
        return RequestTrace(sent_s, trace.input_tokens[:count], trace.output_tokens[:count], trace.blocks)
