"""One run to be made, in a form that can be sent to another process or machine."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from railwright.design import Design
from railwright.design.origin import files_named
from railwright.errors import InputError
from railwright.files import display
from railwright.results.records import Record
from railwright.workloads.kinds import plugin_of


class RunRequest(Record):
    design: dict[str, Any]
    files: dict[str, str]
    """The path of each file that the design names, and what messages call it."""
    plugins: dict[str, str]
    """By kind of workload: the package and version that add it."""
    price: bool
    simulate: bool
    copies: dict[str, str]
    """Where the files lie instead, on another machine."""

    @classmethod
    def of(cls, design: Design, price: bool = True, simulate: bool = True) -> "RunRequest":
        written = design.to_dict()
        if "what_if" not in design.simulation.model_fields_set:
            written["simulation"]["what_if"] = False  # a study tries its own changes
        files = {str(path): display(path) for path in files_named(design)}
        plugins = {each.kind: plugin for each in design.workloads.values() if (plugin := plugin_of(each.kind))}
        return cls(design=written, files=files, plugins=plugins, price=price, simulate=simulate, copies={})

    def require_plugins(self) -> None:
        """Where it is run. Another version would give other results under the same name."""
        for kind, wanted in self.plugins.items():
            if (here := plugin_of(kind)) != wanted:
                found = f"has {here}" if here else "lacks it"
                cause = f"the kind {kind} needs the plugin {wanted}, and a worker {found}. Install the same on all."
                raise InputError(cause)

    def with_files_at(self, paths: Mapping[str, str]) -> "RunRequest":
        """Files that share a folder must stay in one, as a design may name that folder or a prefix in it."""
        if not paths:
            return self
        folders = {Path(old).parent: Path(new).parent for old, new in paths.items()}

        def moved(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: moved(item) for key, item in value.items()}
            if isinstance(value, list):
                return [moved(item) for item in value]
            if not isinstance(value, str) or value in paths:
                return paths.get(value, value)
            if (path := Path(value)) in folders:
                return str(folders[path])
            return str(folders[path.parent] / path.name) if path.parent in folders else value

        files = {paths[path]: name for path, name in self.files.items()}
        return self.model_copy(update={"design": moved(self.design), "files": files})
