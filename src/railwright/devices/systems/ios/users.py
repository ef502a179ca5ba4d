"""What the `username` lines say of each account."""

from collections import deque
from dataclasses import dataclass, field
from typing import Literal

from railwright.devices.systems.ios.parser import Parsed

_HASHES = ("0", "5", "7", "8", "9", "sha512", "scrypt", "yescrypt")
_KEYS = ("sshkey", "ssh-key")
_AGEING = ("passphrase", "keypair")
"""What follows them has no bearing on how the account logs in."""


@dataclass
class User:
    line: int
    roles: list[str] = field(default_factory=list)
    options: dict[str, str] = field(default_factory=dict)
    has_key: bool = False
    password: Literal["password", "open", "locked"] = "locked"

    @property
    def login(self) -> Literal["key", "password", "open", "locked"]:
        return "key" if self.has_key and self.password != "open" else self.password


def read(parsed: Parsed) -> dict[str, User]:
    users: dict[str, User] = {}
    for text, statement in parsed.root.all("user").items():
        name, *words = text.split()
        if statement.on:
            if not _add(users.setdefault(name, User(statement.line)), deque(words)):
                parsed.unread.add(statement.line)
        elif not words:
            users.pop(name, None)
        elif name in users:
            _remove(users[name], words)
    return users


def _add(user: User, words: deque[str]) -> bool:
    """Whether every word is known."""
    is_known = True
    while words:
        word = words.popleft()
        if word in (*_KEYS, *_AGEING):
            user.has_key |= word in _KEYS
            break
        if word == "nopassword":
            user.password = "open"
        elif word in ("secret", "password") and words:
            if len(words) > 1 and words[0] in _HASHES:
                words.popleft()
            user.password = "locked" if words.popleft() in ("*", "!") else "password"
        elif word == "role" and words:
            user.roles.append(words.popleft())
        elif word in ("privilege", "priv-lvl", "shell", "shelltype", "expire") and words:
            user.options[word] = words.popleft()
        elif word not in ("pbkdf2", "scrypt"):
            is_known = False
    return is_known


def _remove(user: User, words: list[str]) -> None:
    user.has_key &= words[0] not in _KEYS
    user.options.pop(words[0], None)
    if words[0] == "role":
        user.roles = [role for role in user.roles if role not in words[1:]]
