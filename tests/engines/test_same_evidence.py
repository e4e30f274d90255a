"""Profiles, previews and the editor's evidence from an engine, against a frame's."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from scoredesk.data.level_counts import count_levels
from scoredesk.data.profiles import profile_columns
from scoredesk.jobs.derive_target import preview_target
from scoredesk.jobs.exclusions import preview_exclusion
from scoredesk.project.derived_target import Definition
from scoredesk.runtime.parallel import no_progress
from tests.engines.accounts import accounts, pair


@pytest.fixture(scope="module", params=["bad", "loss"])
def both(request, tmp_path_factory):
    keywords = {"split": "60/20/20", "weight": "weight", "exclude_rows": "age < 22"}
    return pair(accounts(), tmp_path_factory.mktemp("pair"), request.param, **keywords)


@pytest.mark.parametrize(
    "ask",
    [
        lambda project: project.validation("use"),
        lambda project: project.over_time("home"),
        lambda project: project.over_time("bureau", "quarter"),
        lambda project: project.drift(),
        lambda project: project.intervals("age"),
        lambda project: project.gain_curve("age"),
        lambda project: project.cross_table("age", "home"),
        lambda project: project.set_cuts("income", [15_000, 22_222.2]).bins["income"].table,
    ],
)
def test_evidence_is_of_all_the_rows(both, ask):
    whole, engine = both
    pd.testing.assert_frame_equal(ask(engine), ask(whole), rtol=1e-7)


@pytest.mark.parametrize("sealed", [True, False])
def test_profiles_and_levels_are_of_all_the_rows(both, sealed):
    found = []
    for one in both:
        project, dataset = one.project, one._dataset
        assignment = dataset.census(project) if sealed else None
        profiles = profile_columns(project, dataset, assignment, no_progress)
        found.append((profiles, count_levels(project, dataset, "home", assignment)))
    (whole, levels), (engine, engine_levels) = found
    for name, theirs in whole.items():
        assert replace(engine[name], bars=None).__dict__ == replace(theirs, bars=None).__dict__
        np.testing.assert_array_equal(engine[name].bars, theirs.bars)
    assert engine_levels.rows == levels.rows
    assert engine_levels.weighted == pytest.approx(levels.weighted)


def test_previews_count_all_the_rows(both):
    given = [(one.project, one._dataset) for one in both]
    whole, engine = (preview_exclusion(*one, "use > 0.8 OR age < 30") for one in given)
    assert (vars(engine.taken), engine.earlier) == (pytest.approx(vars(whole.taken)), whole.earlier)
    assert vars(engine.kept) == pytest.approx(vars(whole.kept))
    wanted = Definition("use > 0.7", "use > 0.6")
    whole, engine = (preview_target(*one, "new", wanted) for one in given)
    assert engine.rows == whole.rows


def test_what_uses_the_sample_says_so(both):
    engine = both[1]
    words = f"a sample of {len(engine._dataset.frame):,} of the 30,000 rows"
    with pytest.warns(UserWarning, match=words):
        engine.bootstrap("age", 3)
    with pytest.warns(UserWarning, match=words):
        engine.fit()
