"""`railwright plan`."""

import railwright
from railwright.cli.options import DesignFiles, JsonOption, ReportOption, SetOption
from railwright.cli.output import check_report, show


def plan(
    files: DesignFiles, assignments: SetOption = None, report: ReportOption = None, as_json: JsonOption = False
) -> None:
    """Size the networks: what to buy, its cost and its power."""
    design = railwright.load(*files, set=assignments or ())
    check_report(report, design)
    result = railwright.plan(design)
    show(result, report, as_json)
