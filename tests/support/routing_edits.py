"""Random edits of exported FRR configs, as an operator might make them."""

import random
import re
from ipaddress import IPv4Interface


class Editor:
    """Each edit gives commands to type after one switch's config."""

    def __init__(self, texts, seed):
        self.texts, self.random, self.names = dict(texts), random.Random(seed), iter(f"P{n}" for n in range(99))
        self.hosts = [net for text in texts.values() for net in re.findall(r"network (\S+/31)", text)]
        self.asns = sorted({asn for text in texts.values() for asn in re.findall(r"router bgp (\d+)", text)})
        self.done = []

    def edit(self, kind):
        self.switch = self.random.choice(sorted(self.texts))
        if kind in ON_LEAVES:
            self.switch = self.random.choice([name for name in sorted(self.texts) if name.startswith("leaf")])
        text = self.texts[self.switch]
        self.asn = re.search(r"router bgp (\d+)", text)[1]
        self.peers = re.findall(r"neighbor (\S+) peer-group FABRIC", text)
        self.peer = self.random.choice(self.peers)
        self.some = self.random.choice(["FABRIC", self.peer, self.peer])
        self.own = re.findall(r"(?m)^  network (\S+/31)", text)
        added = EDITS[kind](self)
        self.texts[self.switch] += added
        self.done.append(f"{self.switch}: {kind}\n{added}")

    def replace(self, old, new):
        self.texts[self.switch] = self.texts[self.switch].replace(old, new)
        return ""

    def bgp(self, *lines):
        return "".join(f"{line}\n" for line in (f"router bgp {self.asn}", *(f" {each}" for each in lines), "exit"))

    def family(self, *lines):
        return self.bgp("address-family ipv4 unicast", *(f" {each}" for each in lines), "exit-address-family")

    def prefix_list(self):
        name, lines = next(self.names), []
        for number in range(1, self.random.randint(2, 4)):
            entry = self.random.choice([*self.hosts, "10.0.0.0/29 le 32", "10.0.0.8/29 ge 31", "10.0.0.0/8 le 30"])
            if all(entry not in line for line in lines):
                lines.append(f"ip prefix-list {name} seq {number} {self.random.choice(['permit', 'deny'])} {entry}\n")
        if self.random.random() < 0.6:
            lines.append(f"ip prefix-list {name} seq 9 permit 0.0.0.0/0 le 32\n")
        return name, "".join(lines)

    def route_map(self, sets):
        name, text = next(self.names), ""
        for number in range(1, self.random.randint(2, 3)):
            match, lists = self._match()
            action = self.random.choice(["permit", "permit", "deny"])
            change = f" {self.random.choice(sets)}\n" if action == "permit" else ""
            text = f"{lists}{text}route-map {name} {action} {number}\n{match}{change}exit\n"
        return name, text + (f"route-map {name} permit 9\nexit\n" if self.random.random() < 0.8 else "")

    def _match(self):
        name, kind = next(self.names), self.random.choice(["prefix", "prefix", "path", "community", "any"])
        if kind == "prefix":
            name, lists = self.prefix_list()
            return f" match ip address prefix-list {name}\n", lists
        if kind == "path":
            pattern = self.random.choice(["^$", "_{}_", "_{}$", "^{}_"]).format(self.random.choice(self.asns))
            return f" match as-path {name}\n", f"bgp as-path access-list {name} seq 5 permit {pattern}\n"
        if kind == "community":
            return f" match community {name}\n", f"bgp community-list standard {name} seq 5 permit 65000:1\n"
        return "", ""

    def filtered(self):
        name, text = self.prefix_list()
        return text + self.family(f"neighbor {self.some} prefix-list {name} {self.random.choice(['in', 'out'])}")

    def mapped(self, way, *sets):
        name, text = self.route_map([*sets, "set community 65000:1 additive", "set as-path prepend 64999"])
        return text + self.family(f"neighbor {self.some} route-map {name} {way}")

    def redistributed(self):
        name, text = self.prefix_list()
        self.texts[self.switch] = re.sub(r"(?m)^  network \S+/31\n", "", self.texts[self.switch])
        text += f"route-map {name} permit 1\n match ip address prefix-list {name}\nexit\n"
        return text + self.family(f"redistribute connected route-map {name}")

    def static(self):
        host = self.random.choice(self.hosts)
        prefix = self.random.choice([host, f"{IPv4Interface(host).ip + 1}/32", "10.0.0.0/28", "0.0.0.0/0"])
        hop = self.random.choice(["blackhole", self.peer, self.peer])
        return f"ip route {prefix} {hop}{self.random.choice(['', '', ' 250'])}\n"

    def port_shut(self):
        port = self.random.choice(re.findall(r"(?m)^interface (swp\w+)", self.texts[self.switch]))
        return f"interface {port}\n shutdown\nexit\n"

    def sharing_an_as(self):
        """Two leaves, with the spines told so."""
        other = next(name for name in sorted(self.texts) if name.startswith("leaf") and name != self.switch)
        asn = re.search(r"router bgp (\d+)", self.texts[other])[1]
        self.texts = {name: text.replace(f" {self.asn}\n", f" {asn}\n") for name, text in self.texts.items()}
        self.asn = asn
        return self.family("neighbor FABRIC allowas-in 1") if self.random.random() < 0.5 else ""


EDITS = {
    "BGP shut down": lambda e: e.bgp("bgp shutdown"),
    "session shut down": lambda e: e.bgp(f"neighbor {e.some} shutdown"),
    "port shut down": Editor.port_shut,
    "wrong remote AS": lambda e: e.bgp(f"neighbor {e.peer} remote-as 64998"),
    "wrong own AS": lambda e: e.replace(f"router bgp {e.asn}", "router bgp 64997"),
    "shared AS": Editor.sharing_an_as,
    "local AS": lambda e: e.bgp(f"neighbor {e.peer} local-as 64996 no-prepend replace-as"),
    "password at one end": lambda e: e.bgp(f"neighbor {e.peer} password word"),
    "IPv4 not activated": lambda e: e.family(f"no neighbor {e.some} activate"),
    "policy required": lambda e: e.bgp("bgp ebgp-requires-policy"),
    "network withdrawn": lambda e: e.replace(f"  network {e.random.choice(e.own or ['none'])}\n", ""),
    "redistributed": Editor.redistributed,
    "prefix list": Editor.filtered,
    "inbound route map": lambda e: e.mapped("in", "set local-preference 200", "set weight 10"),
    "outbound route map": lambda e: e.mapped("out", "set metric 50", "set community no-export"),
    "undefined route map": lambda e: e.family(f"neighbor {e.some} route-map NONE in"),
    "static route": Editor.static,
    "default route": lambda e: e.family(f"neighbor {e.some} default-originate"),
    "aggregate": lambda e: e.family(f"aggregate-address 10.0.0.0/28{e.random.choice(['', ' summary-only'])}"),
    "one path": lambda e: e.family("maximum-paths 1"),
    "prefix limit": lambda e: e.family(f"neighbor {e.peer} maximum-prefix 1"),
}
ON_LEAVES = {"shared AS", "network withdrawn", "redistributed", "one path"}


def edited(texts, seed):
    """The seeds take each kind of edit in turn, with up to two more."""
    editor = Editor(texts, seed)
    kinds = list(EDITS)
    for kind in [kinds[seed % len(kinds)], *editor.random.sample(kinds, editor.random.randint(0, 2))]:
        editor.edit(kind)
    return editor.texts, "\n".join(editor.done)
