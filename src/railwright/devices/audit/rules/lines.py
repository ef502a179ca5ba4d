"""Lines that were not understood, and lines that differ from the baseline or the design."""

from collections.abc import Iterator
from itertools import groupby

from railwright.devices.audit.changes import Change
from railwright.devices.audit.context import AuditContext
from railwright.devices.audit.inventory import Device
from railwright.devices.audit.verdicts import Violation
from railwright.devices.systems.ranges import condense
from railwright.results.records import Severity
from railwright.wording import counted, inflected, listed

_MOST_HUNKS = 10
"""For each file, of harmless lines and of others. The last takes all the rest."""
_QUOTED = 3


def not_understood(context: AuditContext) -> Iterator[Violation]:
    """In a change, `differing` reports those that are new."""
    for device in context.devices:
        changes = context.changed_lines.get(device, ()) if context.change else ()
        added = {each.place for each in changes if each.kind == "added"}
        places = [(*device.place(line), line) for line in sorted(set(device.config.not_understood) - added)]
        for _, in_file in groupby(places, key=lambda place: place[0]):
            _, numbers, in_text = zip(*in_file, strict=True)
            lines = (
                f"{inflected(len(numbers), 'Line')} {_spans(list(numbers))} {inflected(len(numbers), 'was', 'were')}"
            )
            message, advice = f"{lines} not understood, so no rule has checked that.", "Check it by hand."
            is_new = device not in context.change.earlier if context.change else None
            yield Violation(device, in_text[0], "warning", message, advice, is_new=is_new)


def differing(context: AuditContext) -> Iterator[Violation]:
    against = "the baseline" if context.change else "the design's export"
    advice = "Check that this is meant." if context.change else "Restore the exported lines, or change the design."
    for device, changes in context.changed_lines.items():
        for is_harmless in (False, True):
            for hunk in _hunks(device, [each for each in changes if (each.line.status == "harmless") == is_harmless]):
                hunk.sort(key=lambda each: each.line.status != "not understood")  # So that they are quoted.
                message = f"Against {against}, {_told(hunk)}.{_effect(hunk)}"
                severity: Severity = "info" if is_harmless else "warning"
                line = next((each.place for each in hunk if each.kind != "removed"), hunk[0].place)
                is_one_line = sorted(each.kind for each in hunk) in (["added"], ["added", "removed"])
                yield Violation(device, line, severity, message, advice, is_new=True, only_quotes_line=is_one_line)
    if change := context.change:
        for device in change.gone:
            yield _whole(device, "The baseline has this file, and the change lacks it.")
        for device in context.devices:
            if device not in change.earlier:
                yield _whole(device, "The baseline lacks this file, so all its lines are new.")


def _effect(hunk: list[Change]) -> str:
    if hunk[0].line.status == "harmless":
        return " This has no bearing on RoCE, routing or management."
    if hunk[0].line.status == "modelled":
        return ""
    what = "Part of this" if hunk[-1].line.status == "modelled" else "This"
    return f" {what} was not understood, so its effect is not known."


def _whole(device: Device, message: str) -> Violation:
    advice = "Check that this is meant. To review only some files, name them in place of their folder."
    return Violation(device, 0, "warning", message, advice, is_new=True)


def _hunks(device: Device, changes: list[Change]) -> Iterator[list[Change]]:
    for _, in_file in groupby(changes, key=lambda change: device.place(change.place)[0]):
        hunks: list[list[Change]] = []
        for change in in_file:
            if hunks and (change.place <= hunks[-1][-1].place + 1 or len(hunks) == _MOST_HUNKS):
                hunks[-1].append(change)
            else:
                hunks.append([change])
        yield from hunks


def _told(hunk: list[Change]) -> str:
    parts = []
    for kind, verb in (("removed", "lacks"), ("added", "adds"), ("moved", "moves")):
        if alike := [each for each in hunk if each.kind == kind]:
            quotes = [f"`{each.quote}`" for each in alike[:_QUOTED]]
            more = [counted(len(alike) - _QUOTED, "more line")] if len(alike) > _QUOTED else []
            parts.append(f"{verb} {listed([*quotes, *more])}")
    return f"the config {', and '.join(parts)}"


def _spans(numbers: list[int]) -> str:
    return listed(condense(numbers).split(","), most=6)
