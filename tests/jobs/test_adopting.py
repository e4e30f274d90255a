"""A job's result is taken into a project only as far as it still follows from it."""

import pytest

import scoredesk as sd
from scoredesk.jobs.evaluate import cross_validation_inputs
from scoredesk.jobs.fit import adopt_fit, fit
from scoredesk.plugin_host.registry import installed
from scoredesk.project.freshness import current_model
from scoredesk.project.settings import outdate

AGE = "age_in_years"


@pytest.fixture
def credit(sample_path):
    return sd.new_project(sample_path, "creditability")


def test_a_fit_is_dropped_after_an_edit_that_could_change_it(credit):
    fitted = fit(credit.project, credit._dataset, installed())
    for edited in (credit.set_cuts(AGE, [61]), credit.force_out(AGE), credit.set_split(seed=2)):
        assert adopt_fit(edited.project, credit.project, fitted) is None
    adopted = adopt_fit(credit.set_reviewed(AGE).project, credit.project, fitted)
    assert adopted.variables[AGE].reviewed
    assert adopted.model is fitted.model


def test_a_fit_brings_the_bins_that_waited(credit):
    waiting = outdate(credit.project)
    adopted = adopt_fit(waiting, waiting, fit(waiting, credit._dataset, installed()))
    assert not adopted.pending
    assert current_model(adopted).terms


def test_only_what_the_folds_learn_from_outdates_a_cross_validation(credit):
    before = cross_validation_inputs(credit.project)
    assert cross_validation_inputs(credit.set_reviewed(AGE).project) == before
    edits = credit.set_cuts(AGE, [61]), credit.rebin(AGE, max_bins=2), credit.force_out(AGE)
    for edited in (*edits, credit.pin(AGE, [30]), credit.set_special([19], AGE)):
        assert cross_validation_inputs(edited.project) != before
