import json
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import LINE, fabric
from support.studying import searches_in_process  # noqa: F401
from typer.testing import CliRunner

import railwright
from railwright.cli import app
from railwright.fabric.transports import REAL_TRANSPORTS
from railwright.studies.significance import gain
from railwright.studies.tuning.space import Space

SENDERS, SIZE = 5, 2e6
TIMID = {
    "kind": "roce",
    "ecn": {"kmin": "5kB", "kmax": "20kB", "pmax": 1},
    "congestion_control": {"kind": "dcqcn", "increase_timer": "900us", "rate_ai": "5Mb/s", "rate_hai": "50Mb/s"},
}


def incast(transport, size=SIZE, **backend):
    return {
        "cluster": {"gpus": SENDERS + 1, "server": "bare"},
        "networks": {"backend": {"transport": transport, "link": {"delay": "1us"}} | backend},
        "workloads": {"w": {"kind": "flows", "pattern": "incast", "size": size}},
    }


@pytest.fixture(scope="module")
def tuned():
    return railwright.tune(incast(TIMID), trials=12, seeds=3)


def test_timid_settings_are_brought_near_the_time_that_the_receivers_link_needs(tuned):
    least_s = SENDERS * SIZE / LINE * (4096 + 82) / 4096
    assert least_s < tuned.best.time_s < 1.25 * least_s < tuned.baseline.time_s / 2
    assert tuned.conclusion == "faster"
    assert len(tuned.to_frame()) == 12


def test_the_overlay_and_the_options_give_the_confirmed_time_on_a_seed_that_the_search_never_saw(tuned, tmp_path):
    document = tuned.to_dict()
    assert not set(document["search_seeds"]) & set(document["confirmation_seeds"])
    tuned.save_overlay(tmp_path / "tuned.yaml")
    options = [f"{key}={value}" for key, value in document["best"]["set"].items()]
    laid_over = railwright.load(incast(TIMID), tmp_path / "tuned.yaml")
    assert laid_over == railwright.load(incast(TIMID), set=options) == railwright.load(tuned.best.design)
    again = laid_over.changed({"simulation.engine": "packet", "simulation.seed": document["confirmation_seeds"][1]})
    assert railwright.simulate(again).workloads["w"].time_s == tuned.best.times_s[1]


def test_a_copy_is_kept_of_an_overlay_that_was_edited(tuned, tmp_path, caplog):
    path = tmp_path / "tuned.yaml"
    for _ in range(2):
        tuned.save_overlay(path)
    path.write_text(edited := f"{path.read_text()}name: mine\n")
    tuned.save_overlay(path)
    assert [each.read_text() for each in (tmp_path / ".railwright-kept").iterdir()] == [edited]
    assert ".railwright-kept/tuned.yaml.1" in caplog.text


def test_the_command_gives_the_same_with_more_workers(tuned, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("d.yaml").write_text(json.dumps(incast(TIMID)))
    words = ["tune", "d.yaml", "--trials=12", "--seeds=3", "--jobs=2", "--json", "--out=o.yaml", "--report=r.html"]
    document = json.loads(CliRunner().invoke(app, words, catch_exceptions=False).stdout)
    assert document | {"run": None} == tuned.to_dict() | {"run": None}
    assert "Best so far" in Path("r.html").read_text()
    assert max(map(len, str(tuned).splitlines())) <= 80
    refused = CliRunner().invoke(app, ["tune", "o.yaml", "d.yaml", "--out=d.yaml"])
    assert (refused.exit_code, json.loads(Path("d.yaml").read_text())) == (2, incast(TIMID))


def test_too_little_headroom_is_fixed():
    starved = incast({"kind": "roce", "pfc": {"headroom": "5kB"}}, 1e6, switch={"base": "generic", "buffer": "1.5MB"})
    found = railwright.tune(starved, trials=4, seeds=2)
    assert found.baseline.lossless_drops > 0 == found.best.lossless_drops
    assert found.findings[0].rule == "drops-fixed"
    assert railwright.load(found.best.design).networks.backend.transport.pfc.headroom > 2e-6 * LINE


def test_of_settings_that_are_as_fast_the_search_is_led_to_those_that_pause_least(monkeypatch):
    scored = []

    def explore(space, trials, seed, evaluate):
        unmarked = space.defaults() | {"ecn.kmin": 1e9, "ecn.kmax": 1e9, "ecn.pmax": 0.01}
        scored.extend(evaluate([space.allowed(unmarked | {"pfc.alpha": alpha}) for alpha in (2**-7, 1)]))

    monkeypatch.setattr("railwright.studies.tuning.search.explore", explore)
    pausing, calm = railwright.tune(incast(TIMID, 3e5), trials=2, seeds=2).to_dict()["trials"]
    assert pausing["time_s"] == pytest.approx(calm["time_s"], rel=1e-3)
    assert pausing["pause_frames"] > calm["pause_frames"] == 0
    assert 1.01 * pausing["time_s"] > scored[0] > 1.002 * scored[1] == 1.002 * calm["time_s"]


def test_a_link_that_is_already_full_leaves_nothing_to_gain():
    found = railwright.tune(incast("infiniband", 5e5), trials=4, seeds=2).to_dict()
    assert found["conclusion"] in ("no-gain", "within-noise")
    assert found["conclusion"] in [finding["rule"] for finding in found["findings"]]
    assert found["best"]["time_s"] <= found["baseline"]["time_s"]


@settings(max_examples=40)
@given(
    st.sampled_from(list(REAL_TRANSPORTS)),
    st.sampled_from(["10G", "400G", "1.6T"]),
    st.sampled_from([4e6, 32e6, 16e9]),
    st.randoms(use_true_random=False),
)
def test_every_point_of_a_space_is_a_design_that_devices_take(kind, speed, buffer, random):
    given = incast(kind, link={"speed": speed}, switch={"base": "generic", "buffer": buffer})
    space = Space.of(fabric(given).backend)
    values = space.allowed(
        {knob.key: random.choice([*knob.bounds, random.uniform(*knob.bounds)]) for knob in space.knobs}
    )
    options = [f"networks.backend.transport.{k.key}={k.scale.write(values[k.key])}" for k in space.knobs]
    transport = railwright.load(given, set=options).networks.backend.transport
    if kind == "roce":
        ecn, alpha, control = transport.ecn, transport.pfc.alpha, transport.congestion_control
        assert ecn.kmin < ecn.kmax < buffer * alpha / (1 + alpha)
        assert alpha in [2.0**power for power in range(-7, 1)]
        assert (1024 * control.g).is_integer()
        timers = [control.increase_timer, control.decrease_timer, control.alpha_timer, control.cnp_interval]
        rates = [control.rate_ai, control.rate_hai, control.min_rate]
        for count in [100 * ecn.pmax, *(1e6 * each for each in timers), *(each / 1e6 for each in rates)]:
            assert count == pytest.approx(round(count))
            assert 1 <= round(count) < 2**17


def test_the_margin_is_students_interval_for_paired_runs():
    # The differences 1, 2, 3 have a mean of 2 and a standard error of 1/√3, and t is 4.303.
    assert gain([10, 10, 10], [9, 8, 7]) == gain([10], [9, 8, 7]) == pytest.approx((0.2, 0.4303 / 3**0.5), rel=1e-3)


@pytest.mark.parametrize(
    ("design", "options", "message"),
    [
        (incast("ideal"), {}, "networks.backend.transport: ideal has no settings"),
        (incast({"kind": "roce", "pfc": False, "congestion_control": "none"}), {}, "nothing to tune"),
        (incast("roce"), {"trials": 0}, "trials: must be from 1"),
        (incast("roce"), {"network": "storage"}, "network: the design has no network"),
        (incast("roce"), {"objective": "p98"}, "Did you mean p99"),
        (incast("roce") | {"workloads": {"w": "collective"}}, {"objective": "p99"}, "w has none"),
        (incast("roce") | {"workloads": {}}, {}, "needs one to rank designs by"),
    ],
)
def test_what_cannot_be_tuned_is_refused(design, options, message):
    with pytest.raises(railwright.InputError, match=message):
        railwright.tune(design, **options)


def test_missing_optuna_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    with pytest.raises(railwright.InputError, match=r"pip install 'railwright\[tune\]'"):
        railwright.tune(incast("roce"))
