"""The loader, on settings of its own: it must work from types alone."""

import json
from pathlib import Path
from typing import Annotated, Literal

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import Field, model_validator

from railwright.catalog import Server, Switch
from railwright.design.assignments import assign, pairs_in
from railwright.design.draft import Draft
from railwright.design.schema import json_schema
from railwright.design.shapes import Shape
from railwright.design.sources import Source
from railwright.design.validation import validate
from railwright.errors import InputError
from railwright.formats.huggingface import ModelChoice
from railwright.settings import ByKind, InputFile, Settings
from railwright.units import BitsPerSecond, Bytes


class Marking(Settings):
    low: Bytes = 10
    high: Bytes = 100

    @model_validator(mode="after")
    def _check(self):
        if self.low > self.high:
            raise InputError("exceeds high", key=("low",))
        if self.low == self.high:
            raise ValueError("the thresholds are equal")
        return self


class Window(Settings):
    kind: Literal["window"] = "window"
    window: int = Field(default=4, ge=1)
    marking: Marking | Literal[False] = Marking(high=200)


class Replay(Settings):
    kind: Literal["replay"] = "replay"
    file: InputFile


class Off(Settings):
    kind: Literal["none"] = "none"


Control = Annotated[Window | Replay | Off, ByKind]


class Root(Settings):
    control: Control = Window()
    optional: Control | Literal[False] | None = None
    named: dict[str, Control] = Field(default_factory=dict)
    listed: tuple[Control, ...] = ()
    sizes: tuple[Bytes, ...] = (1, 2)
    op: Literal["all_reduce", "broadcast"] = "broadcast"
    speed: BitsPerSecond = 400e9
    switch: Switch = Switch.named("generic")
    server: Server = Server.named("dgx-h100")
    model: ModelChoice | None = None


def load(*sources, set=()):
    draft = Draft(Shape.of(Root))
    for source in sources:
        draft = draft.overlaid(Source.read(source))
    return validate(Root, assign(draft, pairs_in(set, "--set"), "--set"))


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    return name


def test_an_empty_file_and_empty_headings_give_the_defaults():
    assert load(write("a.yaml", ""), write("b.yaml", "control:\nnamed:\n")) == Root()


def test_bare_strings_are_kinds_and_names_in_any_case():
    root = load({"optional": "NONE", "listed": ["Window"], "switch": "Quantum-2", "op": "All_Reduce", "sizes": "1KiB"})
    assert root == Root(optional=Off(), listed=[Window()], switch="quantum-2", op="all_reduce", sizes=[1024])


def test_a_mapping_adjusts_the_default():
    root = load({"control": {"marking": {"low": 150}}, "switch": {"ports": 32}, "server": {"gpu": {"memory": "1GB"}}})
    assert root.control == Window(marking=Marking(low=150, high=200))
    assert root.switch == Switch(base="generic", ports=32)
    assert (root.server.gpu.base, root.server.gpu.memory) == ("h100", 10**9)


def test_a_whole_model_shape_inherits_nothing():
    shape = {"layers": 2, "hidden": 1024, "ffn": 4096, "heads": 16, "vocab": 100}
    model = load({"model": "llama-3-8b"}, {"model": shape}).model
    assert (model.base, model.kv_heads) == (None, 16)


def test_a_null_base_starts_from_nothing():
    assert load({"server": {"base": None, "gpus": 1, "nics": 1}}).server == Server(gpus=1, nics=1)


@pytest.mark.parametrize(
    ("earlier", "later", "merged"),
    [
        ("window", {"window": 9}, Window(window=9)),
        ({"kind": "window", "window": 9}, "window", Window(window=9)),
        ({"kind": "window", "window": 9}, {"marking": False}, Window(window=9, marking=False)),
        ({"kind": "window", "window": 9}, "none", Off()),
        ("window", False, False),
        ("window", None, None),
    ],
)
def test_later_sources_and_assignments_merge_alike(earlier, later, merged):
    assert load({"optional": earlier}, {"optional": later}).optional == merged
    assert load({"optional": earlier}, set=[f"optional={json.dumps(later)}"]).optional == merged
    assert load({"optional": earlier}, set={"optional": later}).optional == merged


def test_a_changed_base_drops_the_overrides_of_the_old_one():
    earlier = {"switch": {"base": "quantum-2", "ports": 32}}
    assert load(earlier, set=["switch=tomahawk-5"]).switch == Switch.named("tomahawk-5")
    assert load(earlier, set=["switch=QUANTUM-2"]).switch.ports == 32


def test_assignments_reach_list_items_and_names_with_dots():
    earlier = {"named": {"v3.1": "window", "old": "none"}, "listed": ["none", "window"]}
    changes = ["named.v3.1.window=7", 'named."v4.0"=none', "named.old=null", "listed[1].window=8", "listed.2=none"]
    root = load(earlier, set=[*changes, "sizes.1=1kB"])
    assert root.named == {"v3.1": Window(window=7), "v4.0": Off()}
    assert (root.listed, root.sizes) == ((Off(), Window(window=8), Off()), (1, 1000))


def test_paths_are_relative_to_the_source_that_names_them(tmp_path):
    write("t.csv", "")
    write("a/t.csv", "")
    write("a/config.json", '{"model_type": "gpt2", "n_layer": 3, "n_embd": 8, "n_head": 2, "vocab_size": 10}')
    files = write("a/d.yaml", "control: {kind: replay, file: t.csv}\nmodel: ."), write("b/d.yaml", "model: {layers: 5}")
    root = load(*files)
    assert (root.control.file, root.model.hidden, root.model.layers) == (tmp_path / "a/t.csv", 8, 5)
    assert load(*files, set=["control.file=t.csv"]).control.file == tmp_path / "t.csv"
    assert load(root.model_dump(mode="json")) == root


MESSAGES = {
    "control:\n  windw: 2": "2: control.windw: unknown key. Did you mean window?",
    "control:\n  file: x": "2: control.file: this key belongs to kind replay, not window",
    "control: windo": "1: control.kind: unknown kind 'windo'. Did you mean window?",
    "optional:\n  window: 2": "1: optional: kind is missing. Choose from window, replay, none.",
    "control:\n  window: 0": "2: control.window: must be at least 1, not 0",
    "control:\n  window: many": "2: control.window: expected a whole number, not many",
    "control:\n  window: 1.5": "2: control.window: expected a whole number, not 1.5",
    "control:\n  window: true": "2: control.window: cannot be true: it is not an on/off setting",
    "control: [1]": "1: control: expected a name or a mapping, not a list",
    "control:\n  marking: 5": "2: control.marking: expected a mapping or false, not 5",
    "control:\n  marking:\n    low: 999": "3: control.marking.low: exceeds high",
    "control:\n  marking:\n    low: 200": "2: control.marking: the thresholds are equal",
    "optional:\n  kind: window\n  marking:\n    low: -1": "4: optional.marking.low: a size cannot be negative",
    "listed:\n- none\n- replay": "3: listed.1.file: this key is required",
    "named:\n  a:\n    kind: replay\n    file: d.yml": "4: named.a.file: there is no file d.yml. Did you mean d.yaml?",
    "op: allreduce": "1: op: unknown choice 'allreduce'. Did you mean all_reduce?",
    "\nspeed: 400": "2: speed: 400 needs a unit. Write it like 400G or 400 Gb/s.",
    "server:\n  nics: 4\n  gpu: h10": "3: server.gpu: the catalog has no gpu 'h10'. Did you mean h100?",
    "server:\n  base: bare\n  gpu: {memory: 1GB}": "3: server.gpu.flops: this key is required",
    "server:\n  gpus: 4": "1: server.nics: 8 NICs are too many for 4 GPUs. Set nics: 4.",
    "model: {layers: 2, hidden: 8}": "1: model.ffn: this key is required",
}


@pytest.mark.parametrize("text", MESSAGES)
def test_an_error_names_its_line_key_and_cause(text):
    with pytest.raises(InputError) as refusal:
        load(write("d.yaml", text), write("e.yaml", "sizes: [1]"), set=["switch.ports=8"])
    assert str(refusal.value) == f"d.yaml:{MESSAGES[text]}"


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("control.window=0", "--set: control.window: must be at least 1"),
        ("contrl.window=1", "--set: contrl: unknown key. Did you mean control"),
        ("sizes.5=1", "--set: sizes.5: the list has 2 items"),
        ("sizes=[1", "--set: sizes: this is not valid YAML"),
        ("op.a=1", "--set: op: expected all_reduce or broadcast, not a mapping"),
        ("control..window=1", "--set: 'control..window' is not a key path"),
        ("control.window", "--set: expected KEY=VALUE"),
    ],
)
def test_a_bad_assignment_is_placed_at_set(assignment, message):
    with pytest.raises(InputError, match=f"^{message}"):
        load(write("d.yaml", "control: {window: 2}"), set=[assignment])


def test_the_schema_takes_shorthand_and_flags_mistakes():
    validator = jsonschema.Draft202012Validator(json_schema(Root))
    validator.validate({"control": {"marking": False}, "listed": ["none"], "sizes": "1 MiB", "speed": "400G"})
    validator.validate({"server": {"gpu": "a100"}, "switch": "generic", "model": "models/config.json"})
    validator.validate(Root(model="llama-3-8b").model_dump(mode="json"))
    for bad in ({"speed": 400}, {"speed": "400"}, {"control": "windo"}, {"control": {"windw": 1}}, {"switch": "x"}):
        assert not validator.is_valid(bad), bad


keys = st.sampled_from(["kind", "base", "window", "marking", "low", "file", "gpu", "ports", "heads", "0"])
leaves = st.sampled_from(
    [None, True, False, 0, -1, 3, 1.5, 10**400, float("nan"), "", "window", "replay", "h100", "1G"]
)
values = st.recursive(leaves, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=3))
paths = st.builds(
    lambda top, rest: ".".join([top, *rest]), st.sampled_from(list(Root.model_fields)), st.lists(keys, max_size=2)
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.dictionaries(paths, values, min_size=1, max_size=2))
def test_any_assignments_give_a_message_or_settings_that_survive_a_dump(assignments):
    try:
        root = load(set=assignments)
    except InputError as error:
        place = error.place
    else:
        assert load(root.model_dump(mode="json")) == root
        return
    assert place == "--set"
