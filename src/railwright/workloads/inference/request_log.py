"""What happened to each request."""

from array import array

from railwright.formats.request_trace import RequestTrace


class RequestLog:
    """Plain arrays, which are quicker than NumPy's one item at a time. Times are in the order of a request's life."""

    def __init__(self, trace: RequestTrace) -> None:
        count = len(trace.sent_s)
        self._blocks = trace.blocks
        self.input_tokens = array("q", trace.input_tokens.tolist())
        self.output_tokens = array("q", trace.output_tokens.tolist())
        self.cached_tokens = array("q", [0]) * count
        """Of the prompt, found in the prefix cache."""
        never = array("d", [0.0]) * count
        self.sent_s, self.arrived_s, self.started_s, self.prefilled_s = never[:], never[:], never[:], never[:]
        self.sending_s = never[:]
        """When the KV cache began to move to the decode GPUs. Without a KV transfer, `prefilled_s`."""
        self.first_token_s = never[:]
        self.first_seen_s, self.last_seen_s = never[:], never[:]
        """By the client."""

    def __len__(self) -> int:
        return len(self.input_tokens)

    def blocks(self, request: int) -> list[int]:
        return self._blocks[request].tolist() if self._blocks else []
