"""Flattened policies against a direct interpreter of Juniper's Routing Policy guide."""

import random
from ipaddress import IPv4Network

import pytest

from railwright.devices.policy import AsPathEntry, MatchCommunity, MatchPrefix, MatchSource, MatchUnknown
from railwright.devices.systems.junos import SYSTEM

NETWORKS = [IPv4Network(each) for each in ("10.0.0.0/8", "10.0.0.0/16", "10.0.0.0/24", "10.0.1.0/24", "10.1.0.0/20")]
LENGTHS = {
    "exact": lambda own: [own],
    "longer": lambda own: range(own + 1, 33),
    "orlonger": lambda own: range(own, 33),
    "upto /24": lambda own: range(own, 25),
    "prefix-length-range /24-/28": lambda own: range(24, 29),
}
TAGS = ["1:1", "1:2"]


def exports(*lines):
    session = ["routing-options autonomous-system 1", "protocols bgp group G neighbor 10.0.0.1 peer-as 2"]
    return SYSTEM.read("".join(f"set {line}\n" for line in (*session, *lines)), "leaf").bgp.neighbours[0].exports


def drawn_term(rng, callable_policies):
    filters = rng.sample(NETWORKS, rng.choice([0, 0, 1, 2, 3]))
    return {
        "protocol": rng.choice([None, None, "direct", "bgp"]),
        "filters": {
            each: (rng.choice(list(LENGTHS)), rng.choice(["", "", "", "accept", "reject"])) for each in filters
        },
        "community": rng.choice([None, None, *TAGS]),
        "policy": rng.choice([None, *callable_policies]),
        "change": rng.choice([None, (rng.choice(["add", "delete", "set"]), rng.choice(TAGS))]),
        "action": rng.choice(["accept", "reject", "next term", "next policy"]),
    }


def statements(policies):
    yield from (f"policy-options community C{tag} members {tag}" for tag in TAGS)
    for name, terms in policies.items():
        for number, term in enumerate(terms):
            parts = [
                *(f"from route-filter {each} {kind} {own}" for each, (kind, own) in term["filters"].items()),
                term["protocol"] and f"from protocol {term['protocol']}",
                term["community"] and f"from community C{term['community']}",
                term["policy"] and f"from policy {term['policy']}",
                term["change"] and f"then community {term['change'][0]} C{term['change'][1]}",
                f"then {term['action']}",
            ]
            yield from (f"policy-options policy-statement {name} term t{number} {part}" for part in parts if part)


class Route:
    def __init__(self, policies, network, protocol):
        self.policies, self.network, self.protocol, self.tags = policies, network, protocol, set()

    def accepted_by(self, chain):
        for expression in chain:
            if (action := self.outcome(expression)) != "next policy":
                return action == "accept"
        return self.protocol == "bgp"

    def outcome(self, expression):
        match expression:
            case ("!", inner):
                return "accept" if self.outcome(inner) == "reject" else "reject"
            case (left, "&&", right):
                return "reject" if self.outcome(left) == "reject" else self.outcome(right)
            case (left, "||", right):
                return action if (action := self.outcome(left)) != "reject" else self.outcome(right)
        actions = (self.action_of(term) for term in self.policies[expression])
        return next((action for action in actions if action != "next term"), "next policy")

    def action_of(self, term):
        own_action = ""
        if term["filters"]:
            covering = [each for each in term["filters"] if self.network.subnet_of(each)]
            if not covering:
                return "next term"
            longest = max(covering, key=lambda each: each.prefixlen)
            kind, own_action = term["filters"][longest]
            if self.network.prefixlen not in LENGTHS[kind](longest.prefixlen):
                return "next term"
        if term["protocol"] not in (None, self.protocol) or term["community"] not in (None, *self.tags):
            return "next term"
        if term["policy"] and not self.accepted_by([term["policy"]]):
            return "next term"
        if term["change"] and not own_action:
            verb, tag = term["change"]
            self.tags = {"add": self.tags | {tag}, "delete": self.tags - {tag}, "set": {tag}}[verb]
        return own_action or term["action"]


def flat_outcome(policy, network, protocol):
    """The communities of a route that is permitted, or None."""
    tags, at = set(), 0

    def holds(condition):
        match condition:
            case MatchSource(sources):
                return {"direct": "connected"}.get(protocol, protocol) in sources
            case MatchCommunity(entries):
                return next((each.permit for each in entries if each.communities <= tags), False)
            case MatchPrefix(entries):
                inside = (each for each in entries if network.subnet_of(each.network))
                return next(
                    (each.permit for each in inside if each.shortest <= network.prefixlen <= each.longest), False
                )
        raise AssertionError(condition)

    while at < len(policy.terms):
        term, at = policy.terms[at], at + 1
        if all(map(holds, term.conditions)):
            kept = set() if term.changes.clear_communities else tags - term.changes.remove_communities
            tags = kept | term.changes.add_communities
            if term.action != "continue":
                return tags if term.action == "permit" else None
            at += term.skip
    return None


def drawn_expression(rng, names, depth):
    if not depth or rng.random() < 0.4:
        return rng.choice(names)
    left, right = (drawn_expression(rng, names, depth - 1) for _ in range(2))
    return rng.choice([("!", left), (left, "&&", right), (left, "||", right)])


def spelt(expression):
    return expression if isinstance(expression, str) else f"({' '.join(map(spelt, expression))})"


@pytest.mark.parametrize("seed", range(80))
def test_a_chain_decides_as_junos_does(seed):
    rng, policies = random.Random(seed), {}
    for name in "ABCD":
        policies[name] = [drawn_term(rng, list(policies)[:2]) for _ in range(rng.randint(1, 3))]
    chain = list(dict.fromkeys(drawn_expression(rng, list(policies), 2) for _ in range(rng.randint(1, 3))))
    flat = exports(*statements(policies), f"protocols bgp export [ {' '.join(map(spelt, chain))} ]")
    for network in (*NETWORKS, IPv4Network("10.0.0.0/26"), IPv4Network("10.0.2.0/31"), IPv4Network("11.0.0.0/8")):
        for protocol in ("direct", "bgp"):
            route = Route(policies, network, protocol)
            expected = route.tags if route.accepted_by(chain) else None
            assert flat_outcome(flat, network, protocol) == expected


def test_without_a_policy_only_bgps_routes_are_exported():
    assert [flat_outcome(exports(), NETWORKS[0], each) for each in ("direct", "bgp")] == [None, set()]


@pytest.mark.parametrize(
    ("expression", "entry"),
    [
        ("()", AsPathEntry(True, (), True, True)),
        (".*", AsPathEntry(True, (), False, False)),
        (".{2,}", AsPathEntry(True, (), False, False, shortest=2)),
        ("7", AsPathEntry(True, (7,), True, True)),
        ("^7 8 .*", AsPathEntry(True, (7, 8), True, False)),
        (".* 7 .*", AsPathEntry(True, (7,), False, False)),
    ],
)
def test_as_paths(expression, entry):
    lines = f'policy-options as-path A "{expression}"', "policy-options policy-statement P from as-path A"
    assert exports(*lines, "protocols bgp export P").terms[0].conditions[0].entries == (entry,)


@pytest.mark.parametrize(
    "condition", ["as-path RANGE", "community ANY", "prefix-list UNDEFINED", "tag 5", "policy P", "policy UNDEFINED"]
)
def test_a_condition_beyond_the_model_is_unknown(condition):
    policy = exports(
        'policy-options as-path RANGE "[1-9]+"',
        "policy-options community ANY members 1:*",
        f"policy-options policy-statement P term a from {condition}",
        "protocols bgp export P",
    )
    assert any(isinstance(each, MatchUnknown) and each.line == 5 for term in policy.terms for each in term.conditions)
