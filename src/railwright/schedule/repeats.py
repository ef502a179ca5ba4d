"""Writing a Schedule as time passes, by repeating prepared operations at other times and sizes."""

from array import array
from dataclasses import fields, replace

import numpy as np

from railwright.schedule.operations import Operations, Schedule


class Repeats:
    def __init__(self, templates: Schedule) -> None:
        self._templates, self._taken = templates, 0
        self._template, self._before = array("i"), array("i")
        self._real = array("d")  # per operation: release, duration, scale

    def __len__(self) -> int:
        return len(self._template)

    def add(self, template: int, release_s: float, duration_s: float, scale: float, after: int = -1) -> int:
        """`scale` multiplies the template's size."""
        self._template.append(template)
        self._before.append(after)
        self._real.extend((release_s, duration_s, scale))
        return len(self._template) - 1

    def take(self) -> Operations | None:
        """What was added since the last call."""
        first, self._taken = self._taken, len(self)
        return self._operations(first) if first < len(self) else None

    def schedule(self) -> Schedule:
        templates = self._templates
        chosen = np.array(self._template)
        return replace(
            templates,
            operations=self._operations(0),
            rank_group=templates.rank_group[chosen],
            label=templates.label[chosen],
            calls={},
        )

    def _operations(self, first: int) -> Operations:
        chosen = np.array(self._template[first:])
        before = np.array(self._before[first:])
        release_s, duration_s, scale = np.array(self._real[3 * first :]).reshape(-1, 3).T
        templates = self._templates.operations
        waits = before >= 0
        size_bytes = templates.size_bytes[chosen] * scale
        own = {"release_s": release_s, "duration_s": duration_s, "size_bytes": size_bytes, "needs": waits.astype(int)}
        own |= {"before": before[waits], "after": first + waits.nonzero()[0]}
        kept = {
            each.name: getattr(templates, each.name)[chosen]
            for each in fields(Operations)
            if each.name not in (*own, "slowness")
        }
        return Operations(**own, **kept)
