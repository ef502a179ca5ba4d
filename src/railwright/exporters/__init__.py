"""Files for other people and programs. A target is one module with an `export` function, registered below."""

from collections.abc import Callable

from railwright.analysis.plan import Planned
from railwright.errors import InputError, nearest
from railwright.exporters import bom, cables
from railwright.exporters.base import Export

Target = Callable[[Planned], Export]

TARGETS: dict[str, Target] = {
    "bom": bom.export,
    "cables": cables.export,
}


def target_named(name: str) -> Target:
    if name.lower() not in TARGETS:
        raise InputError(f"there is no target {name!r}. {nearest(name, TARGETS)}")
    return TARGETS[name.lower()]
