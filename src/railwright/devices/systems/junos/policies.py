"""Chains of routing policies, with their subroutines and expressions, flattened into one neutral Policy."""

from collections import deque
from collections.abc import Iterator
from typing import Literal, NamedTuple

from railwright.devices.policy import Changes, Condition, MatchSource, MatchUnknown, Policy, Term
from railwright.devices.systems import values
from railwright.devices.systems.junos.matches import Matches
from railwright.devices.systems.junos.survey import Survey
from railwright.devices.systems.junos.tree import Node
from railwright.devices.systems.junos.words import EXPRESSION_PARTS
from railwright.devices.systems.limits import Budget

Direction = Literal["import", "export"]
_DEEPEST = 16
"""Of subroutines and parentheses."""
_DEFAULTS: dict[Direction, tuple[Condition, ...]] = {"import": (), "export": (MatchSource(frozenset({"bgp"})),)}
"""What BGP accepts where no policy decides."""
_UNCHANGED = Changes()


class _Label:
    """A place further on in the flat list of terms."""

    at = 0


_PERMIT, _DENY = _Label(), _Label()


class _Exits(NamedTuple):
    accept: _Label
    reject: _Label
    next_policy: _Label


class _Jump(NamedTuple):
    target: _Label
    conditions: tuple[Condition, ...]
    changes: Changes
    line: int


class _Expression(NamedTuple):
    operator: Literal["&&", "||", "!", "name"]
    operands: tuple["_Expression", ...] = ()
    name: str = ""


def terms_of(policy: Node) -> Iterator[Node]:
    """What stands outside any term comes last."""
    yield from policy["term"].values()
    if policy["from"] or policy["then"]:
        yield policy


class Policies:
    def __init__(self, root: Node, survey: Survey, budget: Budget) -> None:
        self.definitions = root.at("policy-options policy-statement")
        self.matches = Matches(root, survey, budget)
        self.survey, self.budget = survey, budget
        self._options = root["policy-options"]
        self._flat: dict[tuple[str, ...], Policy] = {}

    def chain(self, names: Node, direction: Direction, line: int) -> Policy:
        """`names` is an `import` or `export` statement. Without one, `line` stands for the default policy."""
        if (key := (direction, *names)) not in self._flat:
            terms = _Flattener(self, direction).terms(names)
            defined_at = next((policy.line for policy in self.named(names)), names.line or line)
            self._flat[key] = Policy(" ".join(names) or f"default {direction}", terms, defined_at)
        return self._flat[key]

    def named(self, names: Node) -> list[Node]:
        """The policies that a chain names, without their subroutines."""
        parts = (part for word in names for part in (word.split() if word.startswith("(") else [word]))
        return [self.definitions[part] for part in parts if part in self.definitions]

    def changes(self, then: Node) -> Changes:
        unread = self.survey.first_unread(then)
        prepended = then["as-path-prepend"].value.split()
        prepend = tuple(asn for word in prepended if (asn := values.asn(word)) is not None)
        if len(prepend) < len(prepended):
            unread = self.survey.give_up(then["as-path-prepend"].line)
        clear, removed, added = False, frozenset[str](), frozenset[str]()
        uses = ((use.line, verb, name) for verb, names in then["community"].items() for name, use in names.items())
        for line, verb, name in sorted(uses, key=lambda use: use[0]):
            members = self.matches.communities(name)
            if verb == "delete" and list(self._options["community"][name]["members"]) in (["*:*"], [".*:.*"]):
                clear, added = True, frozenset()
            elif members is None:
                unread = self.survey.give_up(line)
            elif verb == "delete":
                removed, added = removed | members, added - members
            elif verb == "set":
                clear, added = True, members
            else:
                added |= members
        return Changes(
            local_preference=values.number(then["local-preference"].value),
            med=values.number(then["metric"].value),
            prepend=prepend,
            clear_communities=clear,
            remove_communities=removed,
            add_communities=added,
            unknown_line=unread,
        )


class _Flattener:
    """Compiles a chain to jumps that all lead forwards, which is what a neutral term's `skip` can say."""

    def __init__(self, policies: Policies, direction: Direction) -> None:
        self._policies, self._default = policies, _DEFAULTS[direction]
        self._jumps: list[_Jump] = []
        self._calling: list[Node] = []

    def terms(self, names: Node) -> tuple[Term, ...]:
        self._chain(names, _PERMIT, _DENY)
        self._jumps.pop()  # What no term permits is denied anyway.
        terms = []
        for at, (target, conditions, changes, line) in enumerate(self._jumps):
            if target in (_PERMIT, _DENY):
                terms.append(Term("permit" if target is _PERMIT else "deny", conditions, changes, line=line))
            else:
                terms.append(Term("continue", conditions, changes, target.at - at - 1, line))
        return tuple(terms)

    def _jump(self, target: _Label, line: int, *conditions: Condition, changes: Changes = _UNCHANGED) -> None:
        self._policies.budget.spend(1)
        self._jumps.append(_Jump(target, conditions, changes, line))

    def _place(self, label: _Label) -> None:
        label.at = len(self._jumps)

    def _give_up(self, line: int, exits: _Exits) -> None:
        self._jump(exits.accept, line, MatchUnknown(self._policies.survey.give_up(line)))
        self._jump(exits.reject, line, MatchUnknown(line))

    def _chain(self, names: Node, accept: _Label, reject: _Label) -> None:
        """The default policy ends every chain, a subroutine's too."""
        for word, use in names.items():
            expressions = _parse(word) if len(self._calling) < _DEEPEST else None
            if not expressions:
                self._give_up(use.line, _Exits(accept, reject, reject))
            for expression in expressions or ():
                following = _Label()
                self._expression(expression, _Exits(accept, reject, following), use.line)
                self._place(following)
        self._jump(accept, names.line, *self._default)
        self._jump(reject, names.line)

    def _expression(self, expression: _Expression, exits: _Exits, line: int) -> None:
        """`reject` is false. `accept` and `next policy` are true, and the last one evaluated is the outcome."""
        if expression.operator == "name":
            self._policy(self._policies.definitions[expression.name], exits, line)
        elif expression.operator == "!":
            self._expression(expression.operands[0], _Exits(exits.reject, exits.accept, exits.reject), line)
        else:
            for operand in expression.operands[:-1]:
                following = _Label()
                is_and = expression.operator == "&&"
                inner = _Exits(following, exits.reject, following) if is_and else exits._replace(reject=following)
                self._expression(operand, inner, line)
                self._place(following)
            self._expression(expression.operands[-1], exits, line)

    def _policy(self, policy: Node, exits: _Exits, used_at: int) -> None:
        if not policy or any(policy is caller for caller in self._calling):
            self._give_up(used_at, exits)
            self._jump(exits.next_policy, used_at)
            return
        if unread := self._unread_outside(policy):
            self._give_up(unread, exits)
        self._calling.append(policy)
        for term in terms_of(policy):
            following = _Label()
            if term is not policy and (unread := self._unread_outside(term)):
                self._give_up(unread, exits)
            self._term(term, exits, following)
            self._place(following)
        self._calling.pop()
        self._jump(exits.next_policy, policy.line)

    def _unread_outside(self, term: Node) -> int:
        """A line that was not understood, and is neither a condition nor an action of a known block."""
        first_unread = self._policies.survey.first_unread
        return 0 if first_unread(term) in map(first_unread, term.values()) else first_unread(term)

    def _term(self, term: Node, exits: _Exits, following: _Label) -> None:
        match, then = term["from"], term["then"]
        self._policies.budget.spend(1)
        if (conditions := self._policies.matches.conditions(match)) is None:
            return
        targets = {"accept": exits.accept, "reject": exits.reject, "policy": exits.next_policy}
        verdict = next((word for word in ("accept", "reject") if word in then), then["next"].value)
        for own_action, prefixes in self._policies.matches.prefixes(match).items():
            target = targets.get(own_action or verdict, following)
            changes = _UNCHANGED if own_action else self._policies.changes(then)
            line = (match["route-filter"].line if own_action else then[verdict].line) or term.line
            if not match["policy"]:
                self._jump(target, line, *conditions, *prefixes, changes=changes)
                continue
            call, matched, missed = _Label(), _Label(), _Label()
            self._jump(call, line, *conditions, *prefixes)
            self._jump(missed, line)
            self._place(call)
            self._chain(match["policy"], matched, missed)
            self._place(matched)
            self._jump(target, line, changes=changes)
            self._place(missed)


def _parse(word: str) -> list[_Expression] | None:
    """A policy's name, or one or more expressions in a row. None if they are malformed."""
    if not word.startswith("("):
        return [_Expression("name", name=word)]
    parts, found = deque(EXPRESSION_PARTS.findall(word)), []
    try:
        while parts:
            found.append(_joined(parts, "||", 0))
    except (IndexError, ValueError):
        return None
    return found


def _joined(parts: deque[str], operator: Literal["&&", "||"], depth: int) -> _Expression:
    operands = []
    while True:
        operands.append(_joined(parts, "&&", depth) if operator == "||" else _operand(parts, depth))
        if not parts or parts[0] != operator:
            return operands[0] if len(operands) == 1 else _Expression(operator, tuple(operands))
        parts.popleft()


def _operand(parts: deque[str], depth: int) -> _Expression:
    part = parts.popleft()
    if depth > _DEEPEST or part in (")", "&&", "||"):
        raise ValueError
    if part == "!":
        return _Expression("!", (_operand(parts, depth + 1),))
    if part != "(":
        return _Expression("name", name=part)
    inner = _joined(parts, "||", depth + 1)
    if parts.popleft() != ")":
        raise ValueError
    return inner
