"""`plan`, and the exports that follow from a plan."""

from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from railwright.api.answer import Answer
from railwright.api.arguments import checked
from railwright.api.shown import DesignLike, frame, loaded
from railwright.design.origin import input_files
from railwright.files import absolute
from railwright.planning.records import BillLine, CountedNetwork, Planned
from railwright.run.plan import plan_design

if TYPE_CHECKING:
    import pandas

    from railwright.exporters.delivery import Exported
    from railwright.results.page.blocks import Page


class Plan(Answer[Planned]):
    """What `plan` found. Printing it gives the terminal summary, and a notebook shows the report."""

    @property
    def networks(self) -> Mapping[str, CountedNetwork]:
        """By name. Their attributes are the keys of the JSON document."""
        return self._record.networks

    @property
    def bom(self) -> Sequence[BillLine]:
        return self._record.bom

    @property
    def cost_usd(self) -> float:
        return self._record.cost_usd

    @property
    def power_w(self) -> float:
        return self._record.power_w

    def to_frame(self) -> "pandas.DataFrame":
        """The bill of materials."""
        return frame(self.to_dict()["bom"])

    @checked
    def export(self, target: str, folder: str | PurePath) -> "Exported":
        """Write a target's files, all or none. It returns a list of their paths, which also has `findings`, and in
        `removed` the files of an earlier export that the design no longer has. `kept` has the copies of edited files
        that were replaced, and `left` the files of other exports. Other files in the folder stay."""
        from railwright.exporters import target_named
        from railwright.exporters.delivery import deliver

        export, inputs = target_named(target)(self._record), input_files(self._record.blueprint.design)
        return deliver(target.lower(), export, absolute(Path(folder)), inputs, self.findings)

    def _page(self) -> "Page":
        from railwright.report.pages.plan import plan_page

        return plan_page(self._record)


def plan(design: DesignLike) -> Plan:
    """Size, lay out and price the networks of a design, or of what `load` makes one from."""
    return Plan(plan_design(loaded(design)))
