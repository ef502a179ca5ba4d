"""Finding the packages that add kinds of workload, and naming them in what they get wrong."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from traceback import walk_tb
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
            cause = f"the kind {self.kind} of the plugin {self.package} {what}{self._line_of(error)}. {fault}"
            raise InputError(cause) from error

    def _line_of(self, error: BaseException) -> str:
        """The last line of the plugin's own code that ran, as the command line shows no traceback."""
        top = self.entry_point.module.partition(".")[0]
        place = ""
        for frame, line in walk_tb(error.__traceback__):
            if frame.f_globals.get("__name__", "").partition(".")[0] == top:
                place = f", at {frame.f_code.co_filename}:{line}"
        return place

    def guarded(self, name: str, hook: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: object) -> object:
            from railwright.results.page.blocks import Chart
            from railwright.workloads.hook_checks import checked_return

            with self.blamed(f"failed in its hook `{name}`"):
                returned = checked_return(name, arguments[0], hook(*arguments))
            if name == "blocks":  # A chart's function runs later, when the HTML is written.
                blame = self.blamed("failed in a chart")
                return [replace(each, plot=blame(each.plot)) if isinstance(each, Chart) else each for each in returned]
            return returned

        return call


@cache
def installed_plugins() -> dict[str, list[Plugin]]:
    """By the kind that they add. This reads the metadata of every installed package, but imports none."""
    from importlib.metadata import entry_points

    found: dict[str, list[Plugin]] = {}
    for plugin in sorted(map(Plugin, entry_points(group=GROUP)), key=lambda each: (each.kind, each.package)):
        found.setdefault(plugin.kind, []).append(plugin)
    return found
