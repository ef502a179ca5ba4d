"""A design as the browser holds it: text that need not be saved."""

from functools import lru_cache
from pathlib import Path

from pydantic import BaseModel, Field

import railwright
from railwright.design import Design
from railwright.design.design import merged
from railwright.design.draft import Draft
from railwright.design.editing import edited, without
from railwright.design.sources import Source
from railwright.errors import InputError, file_and_line
from railwright.files import absolute
from railwright.files.yaml import MAX_BYTES

_parsed = lru_cache(maxsize=4)(Source.of_text)
"""Parsing is most of an edit's time, and each needs the text several times."""


class Document(BaseModel):
    name: str = Field(min_length=1, max_length=1000, pattern=r"^[^\x00]+$")
    """Its path, from the folder that the app was started in."""
    text: str
    below: list[str] = Field(default_factory=list, max_length=32)
    """The files that it is merged onto."""

    @property
    def path(self) -> Path:
        return absolute(self.name)

    def draft(self) -> Draft:
        return merged(*self.below, self._source())

    def load(self) -> Design:
        return railwright.load(*self.below, self._source())

    def changed(self, assignments: list[str]) -> "Document":
        self._source()
        return self.model_copy(update={"text": edited(self.text, self.path, assignments, merged(*self.below))})

    def cleared(self, key: str) -> "Document":
        self._source()
        return self.model_copy(update={"text": without(self.text, self.path, key, merged(*self.below))})

    def _source(self) -> Source:
        if len(self.text) > MAX_BYTES:
            raise InputError(f"is larger than the limit of {MAX_BYTES // 1000} kB", place=self.name)
        return _parsed(self.text, self.path)


def problem_of(error: InputError) -> dict[str, object]:
    """For the browser, which shows it at the key's field and at the line."""
    file, line = file_and_line(error)
    return {
        "message": str(error),
        "cause": error.cause,
        "key": ".".join(map(str, error.key)),
        "file": file,
        "line": line or None,
        "others": [problem_of(each) for each in sorted(error.others, key=file_and_line)],
    }
