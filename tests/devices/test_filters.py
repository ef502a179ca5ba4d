"""Whom an access list lets in, against trying each address."""

import random
from ipaddress import IPv4Address, IPv4Network

import pytest

from railwright.devices.filters import TCP, FilterEntry, admitted


@pytest.mark.parametrize("seed", range(50))
def test_the_first_entry_that_holds_an_address_decides(seed):
    draws = random.Random(seed)
    networks = [IPv4Network((draws.randrange(64), draws.randint(26, 32)), strict=False) for _ in range(8)]
    entries = [FilterEntry(draws.choice(["permit", "deny"]), sources=(each,)) for each in networks]
    entries += [FilterEntry("deny")] if seed % 2 else []
    let_in = admitted(entries, TCP, 22)
    for address in map(IPv4Address, range(80)):
        holding = (each.action for each in entries if each.sources is None or address in each.sources[0])
        assert any(address in each for each in let_in) == (next(holding, "permit") == "permit")
