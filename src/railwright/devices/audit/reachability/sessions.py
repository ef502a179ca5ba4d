"""Whether a link is up, and whether BGP comes up across it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from railwright.devices.audit.inventory import Switch
from railwright.devices.audit.reachability.causes import PORTS, Cause
from railwright.devices.audit.reachability.topology import Attachment, Link
from railwright.devices.filters import BGP_DSCP, BGP_PORT, CLIENT_PORTS, TCP, Filter, FilterEntry
from railwright.devices.model import Interface, Neighbour, Port
from railwright.units import format_speed

_EXPECTED = f"The neighbour on {PORTS} is expected in"


class LinkState(NamedTuple):
    link_faults: list[Cause]
    session_faults: list[Cause]
    near: Neighbour | None
    far: Neighbour | None
    """The two ends' settings for the session."""


def state_of(link: Link) -> LinkState:
    near, far = link.near, link.far
    if far is None:
        own = near.neighbours[0] if near.neighbours else None
        return LinkState(
            _found(interface_fault(near)), [] if near.is_gone else _found(_end_fault(near, own, None)), own, None
        )
    link_faults = _found(interface_fault(near), interface_fault(far))
    if near.is_gone or far.is_gone:
        is_one_sided = near.is_gone != far.is_gone and not (near.switch.is_gone or far.switch.is_gone)
        if is_one_sided and near.is_up and far.is_up:
            link_faults = [each._replace(kind="mismatch") for each in link_faults]
        return LinkState(link_faults, [], None, None)
    one, other = _neighbour(near, far), _neighbour(far, near)
    link_faults += _link_mismatches(near, far)
    faults = _found(_end_fault(near, one, far), _end_fault(far, other, near))
    if one and other:
        faults += _session_mismatches(near, one, far, other)
    elif not (near.neighbours or far.neighbours):
        faults = [each._replace(kind="absent") for each in faults]
    return LinkState(link_faults, faults, one, other)


def _found(*causes: Cause | None) -> list[Cause]:
    return list(filter(None, causes))


def interface_fault(end: Attachment) -> Cause | None:
    if end.is_gone and end.switch.is_gone:
        return Cause(end.switch, "routing", "The config of this switch is gone.", "Restore it.")
    if end.is_gone:
        line = next((port.line for port in end.switch.config.ports if port.name == end.name), 0)
        return Cause(
            end.switch,
            "routing",
            f"The config has no address on {PORTS}, where a cable ends.",
            "Restore the address.",
            line,
            end.name,
        )
    if not end.is_up:
        line = (end.ports[0] if end.config.enabled else end.config).line_of("enabled")
        return Cause(end.switch, "shut", f"The config shuts down {PORTS}.", "Enable it.", line, end.name)
    return None


def _neighbour(own: Attachment, far: Attachment) -> Neighbour | None:
    for each in own.neighbours:
        if each.listens:
            if far.address and far.address.ip in each.listens:
                return each
        elif each.address is None or int(each.address) == far.ip:
            return each
    return None


def _link_mismatches(near: Attachment, far: Attachment) -> Iterator[Cause]:
    one, other = near.config, far.config
    if isinstance(one, Port) and isinstance(other, Port):
        if one.speed_bps != other.speed_bps and one.speed_bps and other.speed_bps:
            odd, other_end = _odd_first(near, far, "speed_bps")
            found, wanted = (format_speed(end.ports[0].speed_bps or 0) for end in (odd, other_end))
            yield _disagreeing(odd, f"The speed is {found} on {PORTS}, and {wanted} at the far end.", "speed_bps")
        if one.fec != other.fec and one.fec and other.fec:
            odd, other_end = _odd_first(near, far, "fec")
            found, wanted = (str(end.ports[0].fec) for end in (odd, other_end))
            yield _disagreeing(odd, f"FEC is {found} on {PORTS}, and {wanted} at the far end.", "fec")
    if near.address and far.address:
        if not near.holds(far.ip) or near.ip == far.ip:
            odd = far if any(each.address and near.holds(int(each.address)) for each in near.neighbours) else near
            yield _disagreeing(odd, f"The address on {PORTS} does not fit the far end's subnet.", "address")
    elif near.address or far.address:
        odd = far if near.address else near
        if not odd.neighbours:
            yield _disagreeing(odd, f"There is no address on {PORTS}, though the far end has one.", "address")


def _odd_first(near: Attachment, far: Attachment, setting: str) -> tuple[Attachment, Attachment]:
    """The end whose value is the rarer on its own switch is taken to be at fault."""

    def share(end: Attachment) -> float:
        ports = end.switch.config.ports
        return sum(getattr(port, setting) == getattr(end.config, setting) for port in ports) / len(ports)

    return (near, far) if share(near) < share(far) else (far, near)


def _disagreeing(end: Attachment, sentence: str, setting: str) -> Cause:
    return Cause(end.switch, "mismatch", sentence, "Make both ends agree.", end.config.line_of(setting), end.name)


def bgp_fault(switch: Switch) -> Cause | None:
    if (bgp := switch.config.bgp) is None:
        return Cause(switch, "absent", "BGP is not set up.", "Set it up.")
    return None if bgp.enabled else Cause(switch, "routing", "BGP is shut down.", "Turn it on.", bgp.line_of("enabled"))


def _end_fault(end: Attachment, neighbour: Neighbour | None, far: Attachment | None) -> Cause | None:
    switch = end.switch
    if stopped := bgp_fault(switch):
        return stopped
    if end.config.vrf:
        # A VRF's name is the switch's own affair, so it is at fault only where a session was meant to use the port.
        neighbours = switch.config.bgp.neighbours if switch.config.bgp else ()
        is_needed = neighbour or any(each.address and end.holds(int(each.address)) for each in neighbours)
        sentence, line = f"The VRF {end.config.vrf} keeps {PORTS} from BGP's sessions.", end.config.line_of("vrf")
        return Cause(switch, "mismatch" if is_needed else "absent", sentence, "Use the default VRF.", line, end.name)
    if neighbour is None:
        line = end.neighbours[0].line if end.neighbours else end.config.line
        sentence = f"No BGP neighbour has the address of the far end of {PORTS}."
        return Cause(switch, "mismatch" if far else "absent", sentence, "Add the neighbour.", line, end.name)
    if not neighbour.enabled:
        sentence = f"The BGP session is shut down on {PORTS}."
        return Cause(switch, "routing", sentence, "Turn it on.", neighbour.line_of("enabled"), end.name)
    if not neighbour.ipv4:
        sentence = f"The BGP session carries no IPv4 routes on {PORTS}."
        return Cause(switch, "routing", sentence, "Activate IPv4 unicast.", neighbour.line_of("ipv4"), end.name)
    return None


def presented_asn(switch: Switch, neighbour: Neighbour | None) -> int:
    bgp = switch.config.bgp
    return (neighbour and neighbour.local_asn) or (bgp.asn if bgp else 0)


def accepts(neighbour: Neighbour, own_asn: int, asn: int) -> bool:
    if neighbour.asn is not None:
        return neighbour.asn == asn
    return any(asn in span for span in neighbour.asns) if neighbour.asns else asn != own_asn


def passwords_match(one: Neighbour, other: Neighbour) -> bool | None:
    """None if the configs do not tell."""
    return one.password.matches(other.password) if one.password and other.password else one.password == other.password


def _session_mismatches(near: Attachment, one: Neighbour, far: Attachment, other: Neighbour) -> Iterator[Cause]:
    for end, own, peer, theirs in ((near, one, far, other), (far, other, near, one)):
        if not accepts(own, presented_asn(end.switch, own), asn := presented_asn(peer.switch, theirs)):
            wanted = "another AS" if own.asn is None else f"AS {own.asn}"
            sentence = f"{_EXPECTED} {wanted}, but it is in AS {asn}."
            yield Cause(end.switch, "mismatch", sentence, "Make both ends agree.", own.line_of("asn"), end.name)
        if own.password and not theirs.password:
            sentence = f"The BGP session has a password on {PORTS}, and none at the far end."
            yield Cause(end.switch, "mismatch", sentence, "Give both ends one.", own.line_of("password"), end.name)
        if own.checks_ttl and not theirs.checks_ttl and asn != presented_asn(end.switch, own):
            sentence = f"The BGP session checks the TTL on {PORTS}, and the far end does not set it."
            yield Cause(end.switch, "mismatch", sentence, "Do so at both ends.", own.line_of("checks_ttl"), end.name)
        if end.config.inbound and (entry := _stopping_bgp(end, peer)):
            sentence = f"An access list on {PORTS} drops BGP."
            yield Cause(end.switch, "routing", sentence, f"Permit TCP port {BGP_PORT}.", entry.line, end.name)
    if (one.passive or one.listens) and (other.passive or other.listens):
        sentence = f"Both ends of the BGP session on {PORTS} are passive."
        yield Cause(near.switch, "mismatch", sentence, "Let one end open it.", one.line_of("passive"), near.name)


def add_password_mismatches(links: Sequence[Link], states: Sequence[LinkState]) -> None:
    """The end whose password is the rarer in the network is taken to be at fault."""
    uses = Counter(end.password for state in states for end in (state.near, state.far) if end)
    for link, (_, faults, one, other) in zip(links, states, strict=True):
        if link.far and one and other and one.password and other.password and passwords_match(one, other) is False:
            end, own = (link.near, one) if uses[one.password] < uses[other.password] else (link.far, other)
            sentence = f"The BGP password on {PORTS} differs from that at the far end."
            faults.append(
                Cause(end.switch, "mismatch", sentence, "Make both ends agree.", own.line_of("password"), end.name)
            )


def blame_own_asn(links: Sequence[Link], states: Sequence[LinkState]) -> None:
    """Where all of several neighbours expect a switch in one other AS, its own number is at fault, not theirs."""
    doubting: dict[Switch, list[tuple[LinkState, Cause, int | None]]] = {}
    for link, state in zip(links, states, strict=True):
        for cause in state.session_faults:
            if link.far and state.near and state.far and cause.sentence.startswith(_EXPECTED):
                is_near = cause.switch is link.near.switch
                doubted, own = (link.far, state.near) if is_near else (link.near, state.far)
                doubting.setdefault(doubted.switch, []).append((state, cause, own.asn))
    sessions = Counter(end.switch for link in links if doubting and link.far for end in (link.near, link.far))
    for switch, doubts in doubting.items():
        expected, bgp = {asn for _, _, asn in doubts}, switch.config.bgp
        several = len({cause.switch for _, cause, _ in doubts}) > 1
        if bgp and several and len(doubts) == sessions[switch] and len(expected) == 1 and None not in expected:
            sentence = f"The switch is in AS {bgp.asn}, and all its neighbours expect AS {expected.pop()}."
            own_fault = Cause(switch, "mismatch", sentence, "Restore the AS number.", bgp.line_of("asn"))
            for state, cause, _ in doubts:
                state.session_faults[state.session_faults.index(cause)] = own_fault


def _stopping_bgp(end: Attachment, peer: Attachment) -> FilterEntry | None:
    """Either end may open the session, so one direction that passes is enough."""
    refusal = _first_deny(end.config, peer, to_bgp=True)
    if refusal and (_first_deny(end.config, peer, to_bgp=False) or _first_deny(peer.config, end, to_bgp=True)):
        return refusal
    return None


def _first_deny(at: Port | Interface, sender: Attachment, to_bgp: bool) -> FilterEntry | None:
    """For a packet to BGP's port, or else for the answer from it."""
    found = (_deciding(each, sender, to_bgp) for each in at.inbound)
    return next((entry for entry in found if entry and entry.action == "deny"), None)


def _deciding(access_list: Filter, sender: Attachment, to_bgp: bool) -> FilterEntry | None:
    for entry in access_list.entries:
        if to_bgp:
            covers = entry.covers(TCP, BGP_PORT, BGP_DSCP)
        else:
            from_bgp = entry.source_ports is None or any(BGP_PORT in span for span in entry.source_ports)
            covers = from_bgp and entry._replace(source_ports=None).covers(TCP, CLIENT_PORTS[0], BGP_DSCP)
        # The two ends share a subnet, so the sender's address stands for both.
        for networks in (entry.sources, entry.destinations):
            if networks is not None:
                covers &= sender.address is not None and any(map(sender.address.network.overlaps, networks))
        if covers and not (entry.is_unknown and entry.action == "deny"):
            return entry
    return None
