"""Fails when predictions drift from the measurements of docs/validation.md."""

import re
from pathlib import Path

import numpy as np
import pytest

from railwright.workloads.collectives import limits as collective_limits
from railwright.workloads.inference import limits as inference_limits
from railwright.workloads.training import limits as training_limits
from validation import collectives, inference, training
from validation.fit import Fit

# Each has a near twin.
SLOW = ("korthikanti-1t-full", "korthikanti-530b-full", "sc21-1t", "nemo-llama3-70b-512", "nemo-grok1-314b-512-fp8")


@pytest.fixture(scope="module")
def runs():
    cases = [case for case in training.cases() if case.name not in SLOW]
    return {case: case.result() for case in cases if case.role == "fit" or "-70b" not in case.name}


@pytest.mark.parametrize(("role", "large", "overall"), [("fit", 0.065, 0.10), ("check", 0.085, 0.115)])
def test_collectives(role, large, overall):
    cases = [case for case in collectives.cases() if case.role == role]
    errors = collectives.mean_errors(cases, {case.name: case.predict() for case in cases})
    assert np.all(np.array(errors) < (large, overall)), errors


@pytest.mark.parametrize(("role", "mean", "worst"), [("fit", 0.025, 0.05), ("check", 0.07, 0.17)])
def test_training(runs, role, mean, worst):
    predicted = {case.name: np.array([result.step_s]) for case, result in runs.items()}
    errors = training.mean_and_worst([case for case in runs if case.role == role], predicted)
    assert np.all(np.array(errors) < (mean, worst)), errors


@pytest.mark.parametrize(("role", "mean", "worst"), [("fit", 0.06, 0.15), ("check", 0.19, 0.95)])
def test_inference(role, mean, worst):
    cases = [case for case in inference.cases() if case.role == role and case.note != inference.LOADED]
    errors = training.mean_and_worst(cases, {case.name: case.predict() for case in cases})
    assert np.all(np.array(errors) < (mean, worst)), errors


def test_the_readme_quotes_the_validation_page():
    root = Path(__file__).parent.parent
    readme, page = ((root / name).read_text(encoding="utf-8") for name in ("README.md", "docs/validation.md"))

    def cells(section, row):
        return re.search(rf"\n## {section}\n.*?\n\| {row} \| (.*?) \|\n", page, re.DOTALL)[1].split(" | ")

    for what, section, unfitted, column in (
        ("Training", "Training", "Never fitted", 1),
        ("Collectives from", "Collectives", "Never fitted", 1),
        ("Collectives of all", "Collectives", "Never fitted", 2),
        ("Inference", "Inference", "Never fitted, but for the first token under load", 1),
    ):
        rows = [cells(section, "Left out"), cells(section, unfitted)]
        quoted = re.search(rf"\n\| {what}[^|]*\| (.*%.*) \|\n", readme)[1]
        assert quoted == " | ".join(f"{row[column]} ({row[0]})" for row in rows)
    assert f"off by {cells('Collectives', 'Never fitted: EFA and Slingshot')[2]}" in readme
    assert f"under load by {cells('Inference', 'Never fitted: first token, under load')[1]}" in readme


def test_every_published_run_fits_in_memory(runs):
    assert [case.name for case, result in runs.items() if not result.fits] == []


def test_the_checked_range_is_that_of_the_data():
    for claimed, section in (
        (collective_limits.CHECKED, collectives),
        (training_limits.CHECKED, training),
        (inference_limits.REPLICA, inference),
    ):
        clusters = [case.loaded.cluster for case in section.cases()]
        assert claimed == ({each.server.gpu.base for each in clusters}, max(each.gpus for each in clusters))
    assert {case.design["workloads"]["w"]["op"] for case in collectives.cases()} == collective_limits.CHECKED_OPS
    designs = [case.loaded for case in training.cases()]
    pairs = {(design.workloads["w"].framework.base, design.cluster.server.gpu.base) for design in designs}
    assert pairs == {(name, gpu) for name, gpus in training_limits.FRAMEWORK_GPUS.items() for gpu in gpus}
    assert max(design.workloads["w"].model.experts for design in designs) == training_limits.MOST_EXPERTS


def test_a_case_that_is_left_out_has_no_say_in_its_constants():
    (constant,) = (each for each in collectives.CONSTANTS if "NVL72" in each.name)
    (case,) = (each for each in collectives.cases() if each.name == "gb200-1rack-allreduce")
    other = collectives.cases()[0]
    fit = Fit([constant], [case, other], {each.name: each.predict() for each in (case, other)})
    assert fit.values(without=case) == pytest.approx([constant.start])
    assert fit.values()[0] < 0.9 * constant.start
