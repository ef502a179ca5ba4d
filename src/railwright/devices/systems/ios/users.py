"""What the `username` lines say of each account."""

from dataclasses import dataclass, field
from typing import Literal

from railwright.devices.systems.ios.statements import Statement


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


def read(root: Statement) -> dict[str, User]:
    users: dict[str, User] = {}
    for text, statement in root.all("user").items():
        name, *words = text.split()
        if statement.on:
            _add(users.setdefault(name, User(statement.line)), words)
        elif not words:
            users.pop(name, None)
        elif name in users:
            _remove(users[name], words)
    return users


def _add(user: User, words: list[str]) -> None:
    if words[:1] in (["sshkey"], ["ssh-key"]):
        user.has_key = True
        return
    for word, following, after in zip(words, [*words[1:], ""], [*words[2:], "", ""], strict=False):
        if word == "role":
            user.roles.append(following)
        elif word in ("privilege", "shell", "shelltype"):
            user.options[word] = following
        elif word == "nopassword":
            user.password = "open"
        elif word in ("secret", "password"):
            user.password = "locked" if following == "*" or (following, after) == ("5", "!") else "password"


def _remove(user: User, words: list[str]) -> None:
    user.has_key &= words[0] not in ("sshkey", "ssh-key")
    user.options.pop(words[0], None)
    if words[0] == "role":
        user.roles = [role for role in user.roles if role not in words[1:]]
