"""`read_catalog` and `schema`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any, Literal

from railwright.api.arguments import checked
from railwright.api.result import CommandResult, Rows
from railwright.caller import by_caller
from railwright.catalog import KINDS
from railwright.catalog.records import records, sources
from railwright.errors import InputError, nearest
from railwright.results.records import Finding, Record

if TYPE_CHECKING:
    from railwright.results.page.blocks import Page


class _Listing(Record):
    version: Literal[1] = 1
    findings: list[Finding]
    catalog: dict[str, dict[str, dict[str, Any]]]
    """Entries by kind and name."""
    sources: dict[str, dict[str, Any]]


class Catalog(CommandResult[_Listing]):
    """Entries of the catalog. The frame has a row per entry, with the value of each figure."""

    def __init__(self, record: _Listing, one_entry: bool) -> None:
        super().__init__(record)
        self._one_entry = one_entry

    def _rows(self) -> Rows:
        return [
            {key: figure["value"] for key, figure in entry["figures"].items()}
            | {"catalog": kind, "name": name, "about": entry["about"]}
            for kind, entries in self._record.catalog.items()
            for name, entry in entries.items()
        ]

    def to_page(self) -> "Page":
        from railwright.report.pages.catalog import catalog_page

        return catalog_page(self._record.catalog, self._record.sources, self._one_entry)


@checked
def read_catalog(kind: str | None = None, name: str | None = None) -> Catalog:
    """The whole catalog, one kind such as `switch`, or one entry, with the source of each figure."""
    if kind is None and name is not None:
        raise InputError(f"needs its kind too. Choose from {', '.join(KINDS)}.", place="name")
    catalog = {}
    for each in KINDS if kind is None else [_kind_named(kind)]:
        names = KINDS[each].names() if name is None else [KINDS[each].spelled(name)]
        catalog[each] = {entry: asdict(records(each)[entry]) for entry in names}
    figures = [f for entries in catalog.values() for entry in entries.values() for f in entry["figures"].values()]
    cited = {figure["source"]: asdict(sources()[figure["source"]]) for figure in figures if figure["source"]}
    return Catalog(_Listing(findings=[], catalog=catalog, sources=cited), one_entry=name is not None)


def _kind_named(word: str) -> str:
    for kind, entries in KINDS.items():
        if word.lower().replace("_", "-") in (kind, f"{kind}s", f"{kind}es", kind.replace("medium", "media")):
            return kind
        if word.lower() in entries.names():
            call = by_caller(f'read_catalog("{kind}", "{word}")', f"railwright catalog {kind} {word}")
            raise InputError(f"{word} is an entry, not a kind. Try: {call}")
    raise InputError(f"the catalog has no kind {word!r}. {nearest(word, KINDS)}")


@checked
def schema() -> dict[str, Any]:
    """The JSON Schema of design files. Its `$comment` names the plugins that cannot be used, if there are any."""
    from railwright.design import Design
    from railwright.design.schema import json_schema
    from railwright.workloads.kinds import plugin_problems

    left_out = "\n".join(f"Left out: {problem}" for problem in plugin_problems())
    return json_schema(Design) | ({"$comment": left_out} if left_out else {})
