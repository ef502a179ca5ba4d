"""Finding the packages that add kinds of workload, and naming them in what they get wrong."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from railwright.errors import Cancelled, InputError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

GROUP = "railwright.workloads"


@dataclass(frozen=True)
class Plugin:
    entry_point: "EntryPoint"

    @property
    def kind(self) -> str:
        return self.entry_point.name.lower()

    @property
    def package(self) -> str:
        """With its version."""
        distribution = self.entry_point.dist
        return f"{distribution.name} {distribution.version}" if distribution else self.entry_point.module

    @contextmanager
    def blamed(self, what: str) -> Iterator[None]:
        """Turns a fault in the plugin's code into one message. Python keeps the traceback as its cause."""
        try:
            yield
        except (InputError, Cancelled, MemoryError):
            raise
        except (Exception, SystemExit) as error:
            fault = " ".join(f"{type(error).__name__}: {error}".split())
            raise InputError(f"the kind {self.kind} of the plugin {self.package} {what}. {fault}") from error

    def guarded(self, name: str, hook: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: object) -> object:
            with self.blamed(f"failed in its hook `{name}`"):
                returned = hook(*arguments)
                if name == "result" and getattr(returned, "kind", None) != self.kind:
                    raise TypeError(f"it must return a WorkloadResult whose kind is {self.kind}")
                return list(returned) if isinstance(returned, Iterator) else returned

        return call


@cache
def installed_plugins() -> dict[str, list[Plugin]]:
    """By the kind that they add. This reads the metadata of every installed package, but imports none."""
    from importlib.metadata import entry_points

    found: dict[str, list[Plugin]] = {}
    for plugin in sorted(map(Plugin, entry_points(group=GROUP)), key=lambda each: (each.kind, each.package)):
        found.setdefault(plugin.kind, []).append(plugin)
    return found
