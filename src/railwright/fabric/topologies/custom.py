"""Any fabric, from a table of links."""

from collections import Counter
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from railwright.arrays import Flags, Ints, run_starts
from railwright.errors import InputError
from railwright.fabric.graph import Graph
from railwright.fabric.routing.shortest import shortest_routes
from railwright.fabric.servers import Servers
from railwright.fabric.topologies.base import Parts, TopologySettings
from railwright.fabric.topologies.structure import natural, parts_of, tiers_of
from railwright.formats.table import Table, read_table
from railwright.settings import InputFile


class Custom(TopologySettings):
    """A fabric read from a table, routed over its shortest paths."""

    kind: Literal["custom"] = "custom"
    links: InputFile
    """A table of full-duplex links, with the columns `a`, `b`, `gbps` and optionally `length_m`, `a_port`
    and `b_port`."""
    hosts: str = "h*"
    """A shell pattern for the names of hosts, which are the NICs in natural order and then any storage targets.
    Other names are switches."""
    servers: InputFile | None = None
    """In place of `hosts`, a table of them with the columns `server` and `nic`. Servers and their NICs count in the
    order of its rows, and a NIC without a server runs no rank."""

    @model_validator(mode="after")
    def _check_hosts(self) -> Self:
        if self.servers and self.hosts != Custom.model_fields["hosts"].default:
            raise InputError("the table of servers names the hosts, so leave this out", key=("hosts",))
        return self

    def wire(self, parts: Parts) -> Graph:
        table = read_table(self.links, ("a", "b", "gbps"), ("length_m", "a_port", "b_port"))
        gbps = table.numbers("gbps")
        table.require((gbps >= 1e-6) & (gbps <= 1e9), "gbps", "must be from 0.000001 to 1,000,000,000")
        length_m = np.full(len(table), np.nan)
        if "length_m" in table:
            length_m = table.numbers("length_m", np.nan)
            table.require(~((length_m < 0) | (length_m > 1e8)), "length_m", "must be from 0 to 100,000,000")

        servers = read_table(self.servers, ("nic",), ("server",)) if self.servers else None
        names, hosts, ends = self._nodes(table, servers, parts)
        part = parts_of(len(names), ends)
        has_separate_rails = bool(part.any() and self.servers and not parts.targets)
        period, nics = (_rail_period(part, parts.servers), parts.servers.nics) if has_separate_rails else (1, 0)
        _check_connected(table, names, ends, part, period, nics)
        tier = tiers_of(np.arange(len(names)) < hosts, ends)
        order = np.argsort(tier, kind="stable")
        ends = np.argsort(order)[ends]
        ports = _port_names(table, ends[:, 0] > ends[:, 1])
        ends = np.sort(ends, axis=1).astype(np.int32)
        name = [names[n] for n in order].__getitem__
        half = _first_half(tier[order], ends)
        graph = Graph(tier[order], ends, gbps * 1e9, length_m, name, shortest_routes, first_half=half, port_names=ports)
        if servers is not None:
            graph = replace(graph, server_names=_server_names(servers))
        if has_separate_rails:
            return replace(graph, rail_period=period, component=np.unique(part[:hosts], return_inverse=True)[1])
        return graph

    def _nodes(self, table: Table, servers: Table | None, parts: Parts) -> tuple[list[str], int, Ints]:
        """The names with hosts first, how many are hosts, and each link's ends."""
        columns = table.text("a"), table.text("b")
        # Names that differ only in letter case are one node, spelled as at its first use.
        spelling = {name.casefold(): name for pair in reversed(list(zip(*columns, strict=True))) for name in pair}
        if servers is not None:
            hosts = _listed_hosts(servers, spelling, parts)
        else:
            hosts = sorted((key for key in spelling if fnmatchcase(key, self.hosts.casefold())), key=natural)
        if not hosts:
            example = f", such as {columns[0][0]}" if len(table) else ""
            raise InputError(f"{self.hosts} matches no name in {self.links.name}{example}.", key=("hosts",))
        listed = set(hosts)
        keys = hosts + sorted((key for key in spelling if key not in listed), key=natural)
        number = {key: node for node, key in enumerate(keys)}
        ends = np.array([[number[name.casefold()] for name in column] for column in columns], np.int32).T.copy()
        for column, nodes in zip("ab", ends.T, strict=True):
            table.require(nodes != number.get("", -1), column, "needs a name")
        table.require(ends[:, 0] != ends[:, 1], "b", "is also this link's other end")
        return [spelling[key] for key in keys], len(hosts), ends


def _port_names(table: Table, turned: Flags) -> tuple[str, ...]:
    if "a_port" not in table and "b_port" not in table:
        return ()
    a, b = (table.text(column) if column in table else [""] * len(table) for column in ("a_port", "b_port"))
    pairs = ((y, x) if turn else (x, y) for x, y, turn in zip(a, b, turned.tolist(), strict=True))
    return tuple(name for pair in pairs for name in pair)


def _rail_period(part: Ints, servers: Servers) -> int:
    """Where rails are separate fabrics: after how many NICs they repeat, which must be within a scale-up domain."""
    nics, per_server = part[: servers.nics], servers.server.nics
    in_domain = servers.domain_size // servers.server.gpus * per_server
    periods = (period for period in range(per_server, in_domain + 1, per_server) if in_domain % period == 0)
    return next((period for period in periods if np.array_equal(nics[period:], nics[:-period])), per_server)


def _check_connected(table: Table, names: list[str], ends: Ints, part: Ints, period: int, nics: int) -> None:
    """Each NIC must reach the first of its rail, and every other node some rail."""
    like = np.where(part < period, part, 0)
    like[:nics] = np.arange(nics) % period
    if (cut_off := (part != part[like])[ends]).any():
        row = int(np.argmax(cut_off.any(axis=1)))
        node = ends[row][cut_off[row]].min()
        table.refuse(row, f"no path joins {names[node]} to {names[like[node]]}. Add a link, or remove this one.")


def _server_names(table: Table) -> tuple[str, ...]:
    return tuple({name.casefold(): name for name in table.text("server") if name}.values())


def _listed_hosts(table: Table, linked: dict[str, str], parts: Parts) -> list[str]:
    nics, servers = ([cell.casefold() for cell in table.text(column)] for column in ("nic", "server"))
    uses = Counter(nics)
    sizes = Counter(filter(None, servers))
    wanted = parts.servers.server.nics
    table.require(np.array([nic in linked for nic in nics]), "nic", "is not in the table of links")
    table.require(np.array([uses[nic] == 1 for nic in nics]), "nic", "is listed twice")
    whole = np.array([sizes[server] in (0, wanted) for server in servers])
    table.require(whole, "server", f"does not have the {wanted} NICs that cluster.server has")
    if len(sizes) < parts.servers.count:
        gpus = len(sizes) * parts.servers.server.gpus
        cause = f"{len(sizes):,} servers are listed, too few for {parts.servers.gpus:,} GPUs. Set cluster.gpus: {gpus}."
        raise InputError(cause, key=("servers",))
    place = {server: at for at, server in enumerate([*sizes, ""])}
    return [nics[row] for row in sorted(range(len(nics)), key=lambda row: place[servers[row]])]


def _first_half(tier: Ints, ends: Ints) -> Flags:
    """The first half of the hosts, and the switches that have mostly those beneath them."""
    hosts = np.count_nonzero(tier == 0)
    lean = np.where(np.arange(len(tier)) < hosts // 2, 1.0, -1.0) * (tier == 0)
    ends = ends[tier[ends[:, 0]] < tier[ends[:, 1]]]
    ends = ends[np.argsort(tier[ends[:, 0]], kind="stable")]
    for cables in np.split(ends, run_starts(tier[ends[:, 0]])[1:]):
        np.add.at(lean, cables[:, 1], np.sign(lean[cables[:, 0]]))
    return np.asarray(lean > 0)
