"""The way between a client and the service: TCP over a distant, lossy and perhaps tunnelled link."""

from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from railwright.arrays import Floats, Ints
from railwright.catalog import Tunnel
from railwright.formats.request_trace import RequestTrace
from railwright.settings import Settings
from railwright.units import BitsPerSecond, Bytes, Seconds

MTU_BYTES = 1500
TCP_IP_BYTES = 52  # With timestamps.
ETHERNET_BYTES = 38  # With the preamble and the gap between frames.
INITIAL_WINDOW = 10  # Packets, by RFC 6928.
PROBE_ROUND_TRIPS = 2  # A lost packet that no other follows is found by a timer, by RFC 8985.
HANDSHAKES = 2  # TCP, then TLS 1.3.
FIRST_TIMEOUT_S = 1.0  # Before a round trip has been measured, by RFC 6298.


class Delays(NamedTuple):
    """One value per request."""

    upload_s: Floats
    first_token_s: Floats
    last_token_s: Floats
    stream_s: Floats
    """The least time from the first token's arrival to the last's, if the link is slower than the model."""


class Clients(Settings):
    """The link between each client and the service."""

    rtt: Seconds = Field(0.02, le=100)
    """The round-trip time."""
    speed: BitsPerSecond = Field(1e8, ge=1e3, le=1e18)
    """Of each client's own link, in each direction."""
    jitter: Seconds = Field(0.0, le=100)
    """The mean of a random, exponential delay on top of each one-way trip."""
    loss: float = Field(0.0, ge=0, le=0.5)
    """The share of packets that are lost: 0.01 is 1%."""
    tunnel: Tunnel | None = None
    """An encrypted tunnel that carries the traffic."""
    connection: Literal["open", "new"] = "open"
    """A `new` connection for each request pays for the TCP and TLS handshakes and for slow start."""
    prompt_token: Bytes = Field(4, ge=1, le=2**20)
    """The size of one token of a prompt, as text."""
    answer_token: Bytes = Field(200, ge=1, le=2**20)
    """The size of the message that streams one output token."""
    attachment: Bytes = Field(0, le=2**40)
    """Sent with each prompt, such as an image."""

    def delays(self, trace: RequestTrace, rng: np.random.Generator) -> Delays:
        count, new = len(trace.sent_s), self.connection == "new"
        prompt_bytes = trace.input_tokens * self.prompt_token + self.attachment
        packets = self._packets(prompt_bytes)
        sending_s = np.maximum(self._wire_s(prompt_bytes), (self._windows(packets, new) - 1) * self.rtt)
        recovery_s = np.maximum(self._repair_s(packets - 1, rng), self._tail_s(count, rng))
        upload_s = sending_s + self._trip_s(count, rng) + recovery_s + (self._handshake_s(count, rng) if new else 0)

        message = np.full(count, self.answer_token)
        token_s, alone = self._wire_s(message), trace.output_tokens == 1
        last_s = token_s + self._trip_s(count, rng) + self._tail_s(count, rng)
        first_s = token_s + self._trip_s(count, rng) + self._repair_s(self._packets(message), rng)
        # Tokens that have to wait share packets.
        rest_bytes = (trace.output_tokens - 1) * self.answer_token
        windows = self._windows(self._packets(rest_bytes), False)
        stream_s = np.maximum(self._wire_s(rest_bytes), (windows - 1) * self.rtt)
        return Delays(upload_s, np.where(alone, last_s, first_s), last_s, stream_s)

    @property
    def _header_bytes(self) -> int:
        return TCP_IP_BYTES + (self.tunnel.overhead if self.tunnel else 0)

    def _packets(self, size_bytes: Ints) -> Ints:
        return -(-size_bytes // (MTU_BYTES - self._header_bytes))

    def _wire_s(self, size_bytes: Ints) -> Floats:
        return (size_bytes + self._packets(size_bytes) * (self._header_bytes + ETHERNET_BYTES)) * 8 / self.speed

    def _windows(self, packets: Ints, slow_start: bool) -> Floats:
        """How many windows carry the packets. Loss holds a window to sqrt(3 / 2p), by Mathis and others (1997)."""
        most = max(np.sqrt(1.5 / self.loss), 1.0) if self.loss else np.inf
        windows: Floats = np.zeros(len(packets))
        left, window = packets.astype(float), INITIAL_WINDOW
        while slow_start and window < most and left.max() > 0:
            windows += left > 0
            left, window = left - window, 2 * window
        return windows + (np.ceil(left.clip(0) / most) if self.loss else left > 0)

    def _trip_s(self, count: int, rng: np.random.Generator) -> Floats:
        return self.rtt / 2 + (self.tunnel.latency if self.tunnel else 0) + rng.exponential(self.jitter, count)

    def _repair_s(self, packets: Ints, rng: np.random.Generator) -> Floats:
        """Later packets reveal a loss. All that are missing are sent again in one round trip, and may be lost again."""
        rounds = np.zeros(len(packets))
        while (packets := rng.binomial(packets, self.loss)).any():
            rounds += packets > 0
        return np.asarray(rounds * self.rtt)

    def _tail_s(self, count: int, rng: np.random.Generator) -> Floats:
        return np.asarray((rng.geometric(1 - self.loss, count) - 1) * (PROBE_ROUND_TRIPS * self.rtt))

    def _handshake_s(self, count: int, rng: np.random.Generator) -> Floats:
        trips_s = np.sum([self._trip_s(count, rng) for _ in range(2 * HANDSHAKES)], axis=0)
        timeouts = rng.geometric((1 - self.loss) ** 2, count) - 1
        return np.asarray(trips_s + timeouts * FIRST_TIMEOUT_S + self._tail_s(count, rng) + self._tail_s(count, rng))


def no_delays(count: int) -> Delays:
    return Delays(*np.zeros((len(Delays._fields), count)))
