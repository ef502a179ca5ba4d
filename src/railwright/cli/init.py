"""`railwright init`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from railwright.errors import InputError, nearest
from railwright.files import write_text

_STARTERS = Path(__file__).with_name("starters")
TEMPLATES = ["training", "inference", "collectives", "purchase", "flows", "incast", "site"]
"""Each begins with a comment: a line on what it is for, and then the commands to run."""


def init(
    template: Annotated[
        str,
        typer.Argument(metavar="TEMPLATE", help="By default, training.", autocompletion=lambda: TEMPLATES),
    ] = "training",
) -> None:
    """Write a commented starter design into this folder."""
    name = template.lower().removesuffix(".yaml")
    if name not in TEMPLATES:
        raise InputError(f"there is no template {template!r}. {nearest(name, TEMPLATES)}")
    path, text = Path(f"{name}.yaml"), _text(name)
    if os.path.lexists(path):
        raise InputError("already exists, and init never overwrites. Move it, or use another folder.", place=str(path))
    write_text(path, text)
    commands = [f"  {line[1:].strip()}" for line in text.splitlines() if line.startswith("#   railwright ")]
    print(f"Wrote {path}", "Next:", *commands, sep="\n")
    if name == TEMPLATES[0]:
        print(f"Other templates: {', '.join(TEMPLATES[1:])}")


def purposes() -> list[tuple[str, str]]:
    return [(name, _text(name).partition("\n")[0].removeprefix("# ")) for name in TEMPLATES]


def _text(name: str) -> str:
    return (_STARTERS / f"{name}.yaml").read_text(encoding="utf-8")
