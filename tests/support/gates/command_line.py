"""What EOS and NX-OS share: modes, and access lists with sequence numbers."""

import re
from ipaddress import IPv4Network

from support.gates import PLACEHOLDER, Gate

_PORTS = {"ssh": 22, "telnet": 23, "www": 80, "https": 443, "netconf-ssh": 830, "gnmi": 6030}


class CommandLine(Gate):
    """`settings` maps a mode to its lines. Indents tell the mode, as the fixes are printed with them."""

    opens = ""
    """The lines that open a mode."""

    def __init__(self, text):
        self.settings, self.lists, self._modes = {(): []}, {}, []
        for _ in self.paste(text.splitlines()):
            pass

    def paste(self, lines):
        for line in lines:
            words, indent = line.strip(), len(line) - len(line.lstrip())
            if not words or words.startswith("!") or PLACEHOLDER.search(words):
                continue
            self._modes = [mode for mode in self._modes if mode[0] < indent]
            mode = tuple(header for _, header in self._modes)
            if renumbering := re.fullmatch(r"resequence (?:ip access-list (\S+) )?(\d+) (\d+)", words):
                name, start, step = renumbering[1] or mode[0].split()[-1], int(renumbering[2]), int(renumbering[3])
                rules = [rule for _, rule in sorted(self.lists[name].items())]
                self.lists[name] = {start + step * place: rule for place, rule in enumerate(rules)}
            elif mode and mode[0].startswith("ip access-list"):
                self._add_entry(self.lists.setdefault(mode[0].split()[-1], {}), words)
            elif re.fullmatch(self.opens, words):
                self._modes.append((indent, words))
                self.settings.setdefault((*mode, words), [])
            elif words != "exit" and self.takes(words):
                self.settings[mode].append(words)
            yield line

    def takes(self, words):
        return True

    def _add_entry(self, entries, words):
        number, rule = re.fullmatch(r"(\d*) ?(.*)", words).groups()
        if rule.startswith("no "):
            entries.pop(int(rule[3:]), None)
        elif rule.startswith(("permit", "deny")):
            entries[int(number or max(entries, default=0) + 10)] = rule.split()

    def last(self, mode, pattern, default=None):
        """The last matching line's first group, or True if it has none. False if the line is negated."""
        for line in reversed(self.settings.get(mode, [])):
            if match := re.fullmatch(f"(no )?(?:{pattern})", line):
                return False if match[1] else next(filter(None, match.groups()[1:]), True)
        return default

    def passes(self, name, source, port, is_reply=False):
        """A list that is empty or not defined passes all. Any other ends in a deny."""
        entries = self.lists.get(name)
        if not entries:
            return True
        matching = (rule for _, rule in sorted(entries.items()) if _matches(rule[1:], source, port, is_reply))
        return next(matching, ["deny"])[0] == "permit"


def _matches(words, source, port, is_reply):
    if words[0] in ("ip", "tcp"):
        words = words[1:]
    elif words[0] not in ("any", "host") and not words[0][0].isdigit():
        return False
    origin, *rest = words[1:] if words[0] == "host" else words
    if origin != "any" and source not in IPv4Network(origin):
        return False
    if "established" in rest or "tracked" in rest:
        return is_reply
    if rest[:1] == ["eq"] or "ttl" in rest:
        return False
    ports = [int(word) if word.isdigit() else _PORTS.get(word) for word in rest[2:]]
    if rest[1:2] == ["range"]:
        return ports[0] <= port <= ports[1]
    return rest[1:2] != ["eq"] or port in ports
