"""The settings that findings carry."""

import pytest

import railwright
from railwright.results.fixes import advice
from railwright.results.records import Finding

ON_FLOWS = {"simulation": {"engine": "flow", "what_if": False}}
TRAINING = {"kind": "training", "model": "llama-3-70b", "sharding": "none", "parallel": {"tp": 8, "pp": 1}}
NARROW = {"switch": {"base": "generic", "ports": 8}, "topology": {"oversubscription": 3}}


def test_the_words_are_made_from_the_settings():
    finding = Finding(
        rule="a", severity="info", message="", **advice("Set ", {"a": True, "b.c": ["x", "y"]}, ", or ", {"d": 2}, ".")
    )
    assert finding.fix == "Set a: true and b.c: [x, y], or d: 2."
    assert [each.assignments for each in finding.remedies] == [["a=true", "b.c=[x, y]"], ["d=2"]]
    assert {finding} == {Finding.model_validate_json(finding.model_dump_json())}


def test_a_finding_that_was_stored_without_remedies_opens():
    stored = '{"rule": "a", "severity": "info", "message": "", "fix": "Set a: 1.", "workload": null}'
    assert Finding.model_validate_json(stored).remedies == ()


@pytest.mark.parametrize(
    ("rule", "design"),
    [
        ("gpu-memory", {"cluster": {"gpus": 64}, "workloads": {"my job.1": TRAINING}}),
        ("oversubscribed", {"cluster": {"gpus": 24, "server": "bare"}, "networks": {"backend": NARROW}}),
        (
            "switch-unable",
            {"cluster": {"gpus": 16}, "networks": {"backend": {"switch": "quantum-2", "transport": "roce"}}},
        ),
    ],
)
def test_a_remedy_from_the_json_document_ends_its_finding(rule, design):
    def found(design):
        return [each for each in railwright.simulate(design).to_dict()["findings"] if each["rule"] == rule]

    design = railwright.load({"workloads": {"w": {"kind": "flows", "size": "1kB"}}} | design | ON_FLOWS)
    remedy = found(design)[0]["remedies"][0]
    assert not found(design.changed(remedy["set"]))
