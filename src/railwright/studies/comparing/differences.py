"""The settings in which designs differ."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, get_args

from railwright import units
from railwright.catalog import Entry
from railwright.design import Design
from railwright.files import display
from railwright.results.records import Record
from railwright.settings import Settings
from railwright.studies.runs.digest import file_digest

_UNITS: dict[Callable[[object], float], Callable[[float], str]] = {
    units.parse_bytes: units.format_bytes,
    units.parse_seconds: units.format_seconds,
    units.parse_metres: units.format_metres,
    units.parse_watts: units.format_watts,
}


class Difference(Record):
    key: str
    values: list[Any]
    """One for each design, as a design file would give it. None where the key is not set."""


class _Setting(NamedTuple):
    value: Any = None
    dumped: Any = None
    annotation: Any = None

    def parts(self) -> dict[str, "_Setting"]:
        if isinstance(self.value, Settings):
            fields = type(self.value).model_fields
            names = [name for name in fields if name in self.dumped]
            return {n: _Setting(getattr(self.value, n), self.dumped[n], fields[n].rebuild_annotation()) for n in names}
        return {name: _Setting(item, self.dumped[name]) for name, item in self.value.items()}


def differences(designs: Sequence[Design]) -> dict[tuple[str, ...], Difference]:
    """By the parts of their keys. Another switch is one difference, not one for each of its figures."""
    return dict(_walk((), [_Setting(design, design.to_dict()) for design in designs]))


def _walk(path: tuple[str, ...], settings: list[_Setting]) -> Iterator[tuple[tuple[str, ...], Difference]]:
    values = [setting.value for setting in settings]
    if all(setting.dumped == settings[0].dumped for setting in settings):
        return
    if all(isinstance(value, Path) for value in values) and len(set(map(file_digest, values))) == 1:
        return
    alike = len({(type(value), getattr(value, "base", None)) for value in values}) == 1
    if alike and isinstance(values[0], Settings | dict):
        parts = [setting.parts() for setting in settings]
        for name in dict.fromkeys(name for own in parts for name in own):
            yield from _walk((*path, name), [own.get(name, _Setting()) for own in parts])
    else:
        yield path, Difference(key=".".join(path), values=[_brief(setting) for setting in settings])


def _brief(setting: _Setting) -> Any:
    """Without what is default, and with units."""
    value = setting.value
    if isinstance(value, Settings):
        defaults, parts = _defaults(value), setting.parts()
        own = {n: _brief(part) for n, part in parts.items() if n in ("kind", "base") or part.value != defaults.get(n)}
        own = {name: item for name, item in own.items() if item is not None or name != "base"}
        return next(iter(own.values())) if list(own) in (["kind"], ["base"]) else own
    if isinstance(value, list | tuple):
        return [_brief(_Setting(*pair, setting.annotation)) for pair in zip(value, setting.dumped, strict=True)]
    if isinstance(value, Path):
        return display(value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        for parse in _parsers(setting.annotation):
            if parse(text := _UNITS[parse](value)) == value:
                return text
    return setting.dumped


def _defaults(value: Settings) -> dict[str, Any]:
    if isinstance(value, Entry) and value.base:
        return dict(type(value).named(value.base))
    defaults = {name: field.get_default(call_default_factory=True) for name, field in type(value).model_fields.items()}
    # A default that names a catalog entry stands for that entry.
    return defaults | {
        name: type(item).named(defaults[name])
        for name, item in value
        if isinstance(item, Entry) and isinstance(defaults[name], str)
    }


def _parsers(annotation: Any) -> Iterator[Callable[[object], float]]:
    for part in get_args(annotation):
        if (parse := getattr(part, "func", None)) in _UNITS:
            yield parse
        yield from _parsers(part)
