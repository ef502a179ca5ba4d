"""The design: everything that a run depends on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import Any, Literal, Self

from pydantic import Field, PrivateAttr, ValidationInfo, field_validator, model_validator

from railwright.caller import by_caller, option
from railwright.catalog.reliability import ReliabilityChoice
from railwright.costing.settings import Costing, OwnParts
from railwright.design.assignments import Assignments, assign, pairs_in
from railwright.design.calibration import Calibration, with_constants
from railwright.design.draft import Draft
from railwright.design.mistakes import other_mistakes
from railwright.design.shapes import Shape
from railwright.design.site import Site
from railwright.design.sources import Source
from railwright.design.tenants import Tenants
from railwright.design.validation import validate
from railwright.engine.settings import Simulation
from railwright.errors import InputError, MistypedError, nearest
from railwright.fabric.failures.settings import Failure
from railwright.fabric.settings import Cluster, Networks
from railwright.files import absolute
from railwright.settings import Settings
from railwright.workloads.kinds import Workload

FORMAT_VERSION = 1


@dataclass(frozen=True)
class _Origin:
    """How a design was written, which takes no part in comparing designs."""

    draft: Draft | None = field(default=None, compare=False)
    files: tuple[Path, ...] = field(default=(), compare=False)


class Design(Settings):
    """A cluster, its networks, and the workloads to run on them."""

    version: Literal[1] = 1
    """The version of the file format."""
    cluster: Cluster | None = None
    """The GPUs and their servers. It may be left out when the topology is `custom`."""
    networks: Networks = Field(Networks(), validate_default=True)
    """The networks between the servers."""
    workloads: dict[str, Workload] = Field(default_factory=dict)
    """What to simulate, under names of your choice. Each runs alone, unless `simulation.concurrent` is true."""
    failures: list[Failure] = Field(default_factory=list)
    """What goes wrong, and when. Times count from the start of each workload."""
    reliability: ReliabilityChoice = None
    """Rates of failure, from which the whole run of each training job is simulated. `true` takes published ones."""
    simulation: Simulation = Simulation()
    """How workloads are simulated."""
    parts: OwnParts = OwnParts()
    """Your own switches, NICs and media."""
    costing: Costing = Costing()
    """Quotes, spares and the price of energy."""
    site: Site = Site()
    """The operator's names, addresses, management settings and hardware, for `export` and `audit`."""
    tenants: Tenants = Field(default_factory=dict)
    """Groups of servers that `export` keeps apart on the backend, under names of your choice."""
    calibration: Calibration = Calibration()
    """Constants fitted to your own measurements, as `calibrate` writes them."""

    _origin: _Origin = PrivateAttr(default=_Origin())

    def __init__(self, /, *sources: object, **keys: Any) -> None:
        """The same as `load(keys)`, with its messages."""
        if sources:
            raise InputError("takes a design's keys by name. For files and mappings, use `load`.", place="Design")
        given = {
            key: each.model_dump(mode="json") if isinstance(each, Settings) else each for key, each in keys.items()
        }
        self.__setstate__(load(given).__getstate__())

    __init__.__pydantic_base_init__ = True  # type: ignore[attr-defined]  # or validation would call it in turn

    @field_validator("networks")
    @classmethod
    def _suit_the_nics(cls, networks: Networks, info: ValidationInfo) -> Networks:
        cluster = info.data.get("cluster")
        return networks.suited_to(cluster.server) if cluster else networks

    @model_validator(mode="after")
    def _check_served(self) -> Self:
        trainings = [name for name, workload in self.workloads.items() if workload.can_be_served]
        for name, workload in self.workloads.items():
            if workload.serves is not None and workload.serves not in trainings:
                advice = nearest(workload.serves, trainings) if trainings else "Add one."
                cause = f"there is no training workload {workload.serves!r}. {advice}"
                raise InputError(cause, key=("workloads", name, "training"))
            if self.reliability and workload.serves and (key := workload.failure_rate_key):
                cause = "cannot stand beside `reliability`, from which the rate follows. Remove one of them."
                raise InputError(cause, key=("workloads", name, key))
        return self

    def to_dict(self) -> dict[str, Any]:
        """The full design with its defaults filled in, ready for JSON. It loads again to an equal design."""
        return self.model_dump(mode="json")

    def changed(self, assignments: Assignments) -> "Design":
        """A copy with keys changed, as `load` applies `set`: `design.changed({"cluster.gpus": 512})`."""
        return changed_by(self, assignments, by_caller("changed", option("set")))

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        copy = super().model_copy(update=update, deep=deep)
        if update:
            copy._origin = _Origin()  # or `changed` would start from the files and lose the update
        return copy


def load(*sources: str | PurePath | Mapping[str, Any] | Source, set: Assignments = ()) -> Design:
    """Merge design files or mappings, later over earlier, and then apply `set`."""
    pairs = pairs_in(set, option("set"))  # First, or the 8 of `--set cluster.gpus 8` would be a missing file.
    read = [Source.read(each) for each in sources]
    files = tuple(absolute(Path(each)) for each in sources if not isinstance(each, Mapping | Source))

    def loaded(layers: Sequence[Source]) -> Design:
        return _finish(assign(merged(*layers), pairs, option("set")), files)

    try:
        return loaded(read)
    except MistypedError as error:
        if any(each.name for each in read):
            error.others = list(other_mistakes(error, read, loaded))
        raise


def merged(*sources: str | PurePath | Mapping[str, Any] | Source) -> Draft:
    draft = Draft(Shape.of(Design))
    for given in sources:
        source = Source.read(given)
        _check_version(source)
        draft = draft.overlaid(source)
    return draft


def changed_by(design: Design, assignments: Assignments, place: str) -> Design:
    """Messages about the changed keys name the place."""
    return _finish(assign(draft_of(design), pairs_in(assignments, place), place), design._origin.files)


def draft_of(design: Design) -> Draft:
    """Of one that `load` did not make, all its settings count as written."""
    return design._origin.draft or Draft(Shape.of(Design)).overlaid(Source(design.to_dict()))


def files_loaded(design: Design) -> list[Path]:
    """The design files that it came from."""
    return list(design._origin.files)


def _check_version(source: Source) -> None:
    """Comes first, because a file of another version would otherwise be refused for its unknown keys."""
    version = source.data.get("version", FORMAT_VERSION) if isinstance(source.data, dict) else FORMAT_VERSION
    if version != FORMAT_VERSION:
        cause = f"this Railwright reads design files of version {FORMAT_VERSION}, not {version!r}"
        if version == str(FORMAT_VERSION):
            cause = "write the number without quotes"
        raise InputError(cause, place=source.place(("version",)), key=("version",))


def _with_own_parts(draft: Draft) -> Draft:
    """Each mention of such a part is replaced by its figures."""
    own = draft.tree["parts"]

    def filled(shape: Shape | None, value: Any) -> Any:
        if shape is None or not isinstance(value, dict):
            return value
        value = {key: filled(shape.child(value, key), item) for key, item in value.items()}
        if shape.entry:
            for name, figures in own.get(shape.entry.section, {}).items():
                if name.lower() == str(value.get("base")).lower():
                    return {"name": name} | figures | value | {"base": figures.get("base")}
        return value

    return replace(draft, tree=filled(draft.shape, draft.tree) | {"parts": own})


def _without_phases(draft: Draft) -> Draft:
    """Earlier releases sampled packets where `simulation.phases` asked for it. The default engine now does that."""
    given = draft.tree.get("simulation")
    if not isinstance(given, dict) or Simulation.model_retired_keys.isdisjoint(given):
        return draft
    simulation = {key: value for key, value in given.items() if key not in Simulation.model_retired_keys}
    if given.get("phases") and given.get("engine") != "flow":
        simulation["engine"] = "auto"
    return replace(draft, tree=draft.tree | {"simulation": simulation})


def _finish(draft: Draft, files: tuple[Path, ...]) -> Design:
    filled = draft = _without_phases(draft)
    if draft.tree.get("parts"):
        validate(Design, replace(draft, tree={"parts": draft.tree["parts"]}))  # a fault is named where it is written
        filled = _with_own_parts(draft)
    design = validate(Design, filled)
    if design.calibration.constants:
        design = validate(Design, with_constants(filled, design, design.calibration))
    design._origin = _Origin(draft, files)
    return design
