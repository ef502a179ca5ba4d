"""What the pages of all commands share."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from railwright.files.yaml import yaml_text
from railwright.results.outcome import Run
from railwright.results.page.blocks import Listing, Section, Sentences
from railwright.units import format_seconds
from railwright.wording import counted


def cluster_title(gpus: int, servers: int, server: str | None) -> str:
    return f"{counted(gpus, 'GPU')} in {counted(servers, f'{server} server' if server else 'server')}"


def cannot_see_section(sentences: Sequence[str]) -> Section:
    return Section("What this cannot see", "", [Sentences(sentences)] if sentences else [])


def run_footer(done: str, run: Run) -> str:
    """`done` is a word such as Planned."""
    return f"{done} in {format_seconds(run.wall_s)} by Railwright {run.railwright}."


def design_section(design: dict[str, Any]) -> Section:
    listing = Listing(partial(_yaml, design), title="With every default filled in", in_terminal=False)
    return Section("Design", "", [listing])


def _yaml(design: dict[str, Any]) -> Iterator[str]:
    yield from yaml_text(design).splitlines()
