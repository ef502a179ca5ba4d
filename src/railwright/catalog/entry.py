"""Settings that can start from a named entry of the catalog."""

import re
from functools import cache
from typing import Annotated, Any, ClassVar, Self, cast

from pydantic import Field, model_validator

from railwright.catalog.records import records
from railwright.errors import MistypedError, nearest
from railwright.settings import Settings
from railwright.wording import listed

Share = Annotated[float, Field(gt=0, le=1)]

_MAX_SUGGESTIONS = 4


class Entry(Settings):
    """A name, `{base: NAME, ...}` with figures to override, or all the figures without a base."""

    section: ClassVar[str]
    """The kind of entry, which is also the name of its data file."""

    base: str | None = None
    """The catalog entry to start from. Keys beside it override its figures."""

    @classmethod
    def named(cls, name: str) -> Self:
        return cast(Self, _named(cls, name))

    @classmethod
    def names(cls) -> list[str]:
        return list(records(cls.section))

    @classmethod
    def spelled(cls, name: str) -> str:
        """The catalog's own spelling of a name given in any letter case."""
        if name.lower() not in records(cls.section):
            raise MistypedError(f"the catalog has no {cls.section} {name!r}. {cls.meant_by(name)}")
        return name.lower()

    @classmethod
    def matching(cls, word: str) -> list[str]:
        """People often give part of a name, or the maker's own, such as SN5600."""
        entries, wanted = records(cls.section), _words(word)
        named = [name for name in entries if wanted <= _words(name)]
        return named or [name for name in entries if wanted <= _words(entries[name].about)]

    @classmethod
    def meant_by(cls, word: str) -> str:
        """A sentence that offers entries."""
        entries, found = cls.names(), cls.matching(word)
        return f"Did you mean {listed(found, 'or')}?" if 0 < len(found) <= _MAX_SUGGESTIONS else nearest(word, entries)

    @classmethod
    def stands_alone(cls, given: dict[str, Any]) -> bool:
        """Whether a mapping without `base` is an entry of its own, rather than a change to the default one."""
        return False

    def figure(self, key: str) -> object:
        """The value of a key such as `ring_post.simple`. None if it has none."""
        value: object = self
        for name in key.split("."):
            value = getattr(value, name) if isinstance(value, Settings) and name in type(value).model_fields else None
        return value

    @classmethod
    def _start_from(cls, base: str) -> dict[str, Any]:
        name = cls.spelled(base)
        return {key: figure.value for key, figure in records(cls.section)[name].figures.items()} | {"base": name}

    @classmethod
    def _override(cls, figures: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
        merged = figures | given
        for key, value in given.items():
            # The catalog gives a nested entry by name, so a mapping without a base of its own adjusts that entry.
            if isinstance(value, dict) and "base" not in value and isinstance(figures.get(key), str):
                merged[key] = {"base": figures[key], **value}
            elif isinstance(value, dict) and isinstance(figures.get(key), dict):
                merged[key] = figures[key] | value
        return merged

    @model_validator(mode="before")
    @classmethod
    def _fill_from_base(cls, data: Any) -> Any:
        if isinstance(data, str):
            data = {"base": data}
        if not isinstance(data, dict) or not isinstance(data.get("base"), str):
            return data
        return cls._override(cls._start_from(data["base"]), {key: data[key] for key in data if key != "base"})


def _words(text: str) -> set[str]:
    return set(re.findall("[a-z0-9]+", text.lower()))


@cache
def _named(kind: type[Entry], name: str) -> Entry:
    """Entries are frozen, and a search prices hundreds of designs with the same ones."""
    return kind.model_validate(name)
