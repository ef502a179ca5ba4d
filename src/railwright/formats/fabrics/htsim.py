"""htsim's topology file, which gives a fat tree of two or three tiers by its radixes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product

from railwright.errors import InputError, nearest
from railwright.formats.fabrics.cabling import MAX_CABLES, Cable, Cabling, Device, Remark, Source, adapter

_HEADER_KEYS = ("Nodes", "Tiers", "Podsize")
_TIER_KEYS = ("Downlink_speed_Gbps", "Radix_Down", "Radix_Up", "Oversubscribed", "Bundle")
_TIER_KEYS_OF_TIMING = ("Downlink_Latency_ns", "Switch_Latency_ns", "Queue_Up", "Queue_Down")
_TIER_NAMES = ("h", "tor", "agg", "core")
_OPENING = re.compile(r"^[ \t]*(?:tiers|podsize)[ \t]+\d", re.IGNORECASE | re.MULTILINE)


@dataclass
class _Block:
    name: str
    place: str
    keys: tuple[str, ...]
    values: dict[str, int] = field(default_factory=dict)

    def positive(self, key: str, default: int = 0) -> int:
        if not (value := self.values.get(key, default)):
            raise InputError(f"{self.name} needs a {key} above 0", place=self.place)
        return value

    def divided(self, key: str, divisor: int, what: str) -> int:
        count, rest = divmod(self.positive(key), divisor)
        if rest:
            raise InputError(f"{key} {self.values[key]} is not a multiple of {what}, {divisor}", place=self.place)
        return count


def recognises(opening: str) -> bool:
    return bool(_OPENING.search(opening))


def read(sources: Sequence[Source]) -> Cabling:
    header, tiers = _blocks(sources[0])
    pods = header.divided("Nodes", header.positive("Podsize"), "Podsize")
    per_tor = tiers[0].positive("Radix_Down")
    bundles = [tier.positive("Bundle", 1) for tier in tiers]
    if bundles[0] > 1:
        raise InputError("htsim gives a host one link, so Bundle must be 1 here", place=tiers[0].place)
    tors = header.divided("Podsize", per_tor, "Radix_Down of Tier 0")
    aggs = tiers[0].divided("Radix_Up", bundles[1], "Bundle of Tier 1")
    cores = tiers[1].divided("Radix_Up", bundles[2], "Bundle of Tier 2") if len(tiers) == 3 else 0
    if not cores:  # With two tiers, every ToR reaches the switches of every pod.
        tors = tors * pods
        aggs = aggs * pods
        pods = 1
    if pods * (tors * (per_tor + aggs * bundles[1]) + aggs * cores * bundles[-1]) > MAX_CABLES:
        raise InputError(f"this tree is over the limit of {MAX_CABLES:,} links", place=header.place)

    latency_s = [tier.values.get("Switch_Latency_ns", 0) / 1e9 for tier in tiers]
    cabling = Cabling("htsim", "uet", switch_latency_s=(latency_s[0], latency_s[1]))

    def number(level: int, index: int) -> int:
        name = f"{_TIER_NAMES[level]}{index}"
        return cabling.number(name, Device(name, True) if level else adapter(name, ""))

    def join(level: int, lower: int, upper: int) -> None:
        bps = tiers[level].positive("Downlink_speed_Gbps") * 1e9
        delay_s = tiers[level].positive("Downlink_Latency_ns")
        cable = Cable(number(level, lower), "", number(level + 1, upper), "", bps, delay_s=delay_s / 1e9)
        cabling.cables += [cable] * bundles[level]

    for host in range(pods * tors * per_tor):
        join(0, host, host // per_tor)
    for tor, agg in product(range(pods * tors), range(aggs)):
        join(1, tor, tor // tors * aggs + agg)
    for agg, core in product(range(pods * aggs), range(cores)):
        join(2, agg, agg % aggs + aggs * core)

    if any(key.startswith("Queue") for tier in tiers for key in tier.values):
        fix = "Set the buffer under networks.backend.switch."
        cabling.remarks.append(Remark("not-imported", "warning", "The file's queue sizes are not imported.", fix))
    if latency_s[-1] != latency_s[1]:
        cabling.assumptions.append("Tier 2 has the switch latency of Tier 1, as a design has one for both.")
    return cabling


def _blocks(source: Source) -> tuple[_Block, list[_Block]]:
    block = header = _Block("the header", f"{source.name}:1", _HEADER_KEYS)
    tiers: dict[int, _Block] = {}
    for number, line in enumerate(source.text.split("\n"), start=1):
        if not (words := line.partition("#")[0].split()):
            continue
        place = f"{source.name}:{number}"
        word = words[0][:40]
        key = next((key for key in ("Tier", *block.keys) if key.lower() == word.lower()), None)
        if key is None:
            raise InputError(f"{block.name} has no key {word}. {nearest(word, block.keys)}", place=place)
        if len(words) < 2 or not words[1].isdecimal() or len(words[1]) > 8:
            raise InputError(f"{key} needs a whole number of at most 8 digits", place=place)
        if key in block.values:
            raise InputError(f"{block.name} gives {key} twice", place=place)
        value = int(words[1])
        if key == "Tier":
            block = tiers.setdefault(value, _Block(f"Tier {value}", place, _TIER_KEYS + _TIER_KEYS_OF_TIMING))
        else:
            block.values[key] = value
    if (count := header.positive("Tiers")) not in (2, 3):
        raise InputError(f"htsim has 2 or 3 tiers, not {count}", place=header.place)
    if absent := [tier for tier in range(count) if tier not in tiers]:
        raise InputError(f"the header declares {count} tiers, but Tier {absent[0]} is missing", place=header.place)
    return header, [tiers[tier] for tier in range(count)]
