"""From a config's text to the tree of what holds, after its edits and inheritance."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from railwright.devices.systems.junos.inheritance import inherit
from railwright.devices.systems.junos.parser import Parser
from railwright.devices.systems.junos.read_qos import ClassOfService
from railwright.devices.systems.junos.survey import Survey
from railwright.devices.systems.junos.tree import Node
from railwright.devices.systems.limits import Budget
from railwright.errors import InputError

_COS_LINES = re.compile(r"\n(?:set class-of-service [\w .:/\[\]-]++\n)++", re.ASCII)


class Effective(NamedTuple):
    root: Node
    """Only what is understood."""
    groups: Node
    cos: ClassOfService


def effective(text: str, name: str, survey: Survey, budget: Budget) -> Effective:
    """Switches of one role have the same `class-of-service`, which is much of their config, so it is read once."""
    run = _COS_LINES.search(text)
    if run and _stands_alone(text, run):
        before, count = text[: run.start()], run[0].count("\n")
        with suppress(InputError):  # The whole text then gives the message.
            cos, cos_survey = _shared("\n" * before.count("\n") + run[0])
            survey.absorb(cos_survey)
            return _parsed(before + "\n" * count + text[run.end() :], name, survey, budget)._replace(cos=cos)
    return _parsed(text, name, survey, budget)


def _stands_alone(text: str, run: re.Match[str]) -> bool:
    """Nothing else may bear on these lines, and they must not be inside a block, a comment or a quotation."""
    before = text[: run.start()]
    return (
        text.count("class-of-service") == run[0].count("\n") - 1
        and "apply-groups" not in text
        and not any(mark in before for mark in ("{", "/*", "\\"))
        and before.count('"') % 2 == 0
    )


@lru_cache(maxsize=8)
def _shared(text: str) -> tuple[ClassOfService, Survey]:
    survey = Survey()
    return _parsed(text, "", survey, Budget("")).cos, survey


def _parsed(text: str, name: str, survey: Survey, budget: Budget) -> Effective:
    parser = Parser(text, name, budget)
    for stray in parser.strays:
        survey.give_up(stray.line)
        if stray.may_change_config:
            survey.doubt(stray.line, "a command that edits the config")
    for node in parser.inactive.values():
        survey.ignore(node)
    groups = inherit(parser.root, survey, budget)
    survey.sift(parser.root)
    return Effective(parser.root, groups, ClassOfService(parser.root["class-of-service"], {}, {}))
