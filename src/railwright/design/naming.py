"""`site.names`: the operator's names, and the patterns that make them."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from railwright.settings import Settings

WORD = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,62}")
"""Safe in any config, command or file name."""
WORD_RULE = "up to 63 letters, digits, dots, hyphens and underscores, beginning with a letter or digit"
_FIELD = re.compile(r"\{(n(?::0[1-9])?|role|network)\}")


def _word(text: str) -> str:
    if not WORD.fullmatch(text):
        raise ValueError(f"must be {WORD_RULE}")
    return text


def _pattern(*fields: str) -> AfterValidator:
    def check(text: str) -> str:
        used = {field.partition(":")[0] for field in _FIELD.findall(text)}
        if "n" not in used or not used <= set(fields) or not WORD.fullmatch(_FIELD.sub("0", text)):
            listed = ", ".join(f"{{{field}}}" for field in fields)
            raise ValueError(f"must hold {{n}} or, padded, {{n:03}}. Its fields are {listed}, and the rest {WORD_RULE}")
        return text

    return AfterValidator(check)


Word = Annotated[str, AfterValidator(_word)]
Interface = Annotated[str, Field(max_length=15), AfterValidator(_word)]


class Naming(Settings):
    """What servers, switches and interfaces are called. Write a pattern in quotes."""

    servers: Annotated[str, _pattern("n")] | None = None
    """A pattern such as `gpu{n:03}`. By default, the design's own names."""
    switches: Annotated[str, _pattern("n", "role", "network")] | None = None
    """A pattern such as `dc1-{network}-{role}{n:02}`. By default, the design's own names."""
    first: int = Field(0, ge=0, le=10**6)
    """Where `n` starts in the patterns."""
    given: dict[str, Word] = Field(default_factory=dict)
    """Names for single servers and switches, such as `leaf0: row1-a`. They go before the patterns."""
    interfaces: dict[str, list[Interface]] = Field(default_factory=dict)
    """By network, a server's interfaces in the order of its NICs. By default `rail0`, `rail1` and so on for the
    backend, and `storage0` or `frontend0`."""
    rdma_devices: list[Word] = Field(default_factory=list)
    """A server's RDMA devices on the backend, such as `mlx5_0`, for NCCL."""
