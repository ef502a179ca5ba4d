"""Prints pip constraints that hold each requirement in pyproject.toml to the oldest release that it allows."""

import re
import tomllib
from pathlib import Path

settings = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))
extras = [
    each for name, extra in settings["project"]["optional-dependencies"].items() if name != "dev" for each in extra
]
for requirement in [*settings["build-system"]["requires"], *settings["project"]["dependencies"], *extras]:
    name, oldest = re.match(r"([\w.-]+)>=([\d.]+)", requirement).groups()
    print(f"{name}=={oldest}")
