"""Projects as each format version saved them, whole and damaged. Never write these files again."""

import contextlib
import json
import math
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import scoredesk as sd
from scoredesk.core.errors import ScoreDeskError
from scoredesk.data.dataset import Dataset
from scoredesk.data.sealing import with_draw
from scoredesk.io.migrations import VERSION
from scoredesk.io.project_file import load_project, project_text
from scoredesk.io.sources import project_frame
from scoredesk.project.freshness import out_of_date
from scoredesk.project.log_entry import Change
from tests.io.runs import FULL_RUNS
from tests.modelling import save_project

FOLDER = Path(__file__).parent / "projects"
RELEASED_VERSIONS = [1]
FIRST = FOLDER / "version-1.scoredesk"
ROWS = pd.DataFrame({"age": [25, -9, 70], "debt": [0.3, None, 0.1], "home": ["自有", "rent", "x"]})

fuzzing = settings(
    suppress_health_check=[HealthCheck.function_scoped_fixture],
    max_examples=5000 if FULL_RUNS else 150,
)


@pytest.mark.parametrize("version", RELEASED_VERSIONS)
def test_each_version_opens_with_its_decisions_data_and_scores(version):
    path = FOLDER / f"version-{version}.scoredesk"
    project = load_project(path)
    age, debt = project.variables["age"], project.variables["debt"]
    assert (age.hand_edited, age.reviewed, age.binning.bins.cuts) == (True, True, (30, 55))
    assert (debt.pins, debt.method.limits.min_gap, debt.method.limits.max_p_value) == (
        (0.3,),
        0.05,
        0.5,
    )
    assert [change.reason for change in project.changes] == ["Policy age bands"]
    assert (project.weight, project.policy.cutoff, out_of_date(project)) == ("weight", 500, "")
    scores = sd.open_project(path).score(project_frame(project))["score"]
    assert (scores[:5].tolist(), scores.sum()) == ([523, 437, 441, 511, 470], 132_576)


@pytest.mark.parametrize("version", RELEASED_VERSIONS)
def test_each_version_keeps_its_samples_and_scores_when_saved_in_todays(version, tmp_path):
    path, again = FOLDER / f"version-{version}.scoredesk", tmp_path / "again.scoredesk"
    old = load_project(path)
    frame = project_frame(old)
    project = with_draw(old, Dataset(frame))
    save_project(project, again)
    assert json.loads(again.read_bytes())["version"] == VERSION
    read = load_project(again)
    assert (read, read.broken_seal, out_of_date(read)) == (project, None, "")
    before, after = (Dataset(frame).assignment(one).samples for one in (old, read))
    assert before.tolist() == after.tolist()
    assert sd.open_project(again).score(frame).equals(sd.open_project(path).score(frame))


def test_the_file_alone_is_enough_to_score(doc_examples, tmp_path, monkeypatch):
    """The documented recipe, which knows only JSON, against the product."""
    shutil.copy(FIRST, tmp_path / "loans.scoredesk")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(doc_examples("projects.md")[-1], names)
    applicant = pd.DataFrame([names["applicant"]])
    found = sd.open_project("loans.scoredesk").score(applicant)["probability"][0]
    assert found == pytest.approx(names["probability"], abs=0.01)


def opens_and_works_or_is_refused(path):
    before = path.read_bytes()
    try:
        project = sd.open_project(path)
    except ScoreDeskError as error:
        refusal = str(error)
    else:
        refusal = path.name
        for variable in project.project.variables.values():
            if variable.binning:
                assert len(variable.binning.flags) == len(variable.binning.bins.labels)
                assert not math.isnan(variable.binning.tally.strength)
        for use in ("selection", "coefficients", "card"):
            with contextlib.suppress(ScoreDeskError):
                assert len(getattr(project, use).columns)
        with contextlib.suppress(ScoreDeskError):
            assert project.score(ROWS, reasons=2).notna()["score"].all()
    assert path.name in refusal
    assert path.read_bytes() == before


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


PLACES = len(list(places(json.loads(FIRST.read_bytes()))))
JUNK = [None, -1, 0, 7, 10**30, 1e308, -0.5, "x", "age", "\0", "\ud800", [], [[]], [0], {}, True]


@pytest.mark.filterwarnings("ignore::UserWarning")
@fuzzing
@given(st.integers(0, PLACES - 1), st.sampled_from([*JUNK, "remove"]))
def test_any_value_anywhere(tmp_path, place, junk):
    tree = json.loads(FIRST.read_bytes())
    node, key = list(places(tree))[place]
    if junk == "remove":
        del node[key]
    else:
        node[key] = junk
    (tmp_path / "damaged.scoredesk").write_text(json.dumps(tree))
    opens_and_works_or_is_refused(tmp_path / "damaged.scoredesk")


@pytest.mark.filterwarnings("ignore::UserWarning")
@fuzzing
@given(st.integers(0, FIRST.stat().st_size), st.integers(0, 40), st.binary(max_size=4))
def test_any_bytes_anywhere(tmp_path, start, length, junk):
    content = FIRST.read_bytes()
    (tmp_path / "damaged.scoredesk").write_bytes(content[:start] + junk + content[start + length :])
    opens_and_works_or_is_refused(tmp_path / "damaged.scoredesk")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(
    st.text(st.characters(), min_size=1).filter(
        lambda text: not re.search("[\ud800-\udbff]", text)
    ),
    st.lists(st.floats(allow_nan=False, allow_infinity=False), unique=True),
)
def test_any_text_and_number_comes_back_exactly(tmp_path, text, numbers):
    project = load_project(FIRST)
    pinned = replace(project.variables["debt"], pins=tuple(sorted(numbers)), special=(text, 1.0))
    project = replace(
        project.with_variables({f"new {text}": pinned}), changes=(Change(text, text, text),)
    )
    save_project(project, tmp_path / "p.scoredesk")
    assert load_project(tmp_path / "p.scoredesk") == project
    (tmp_path / "p.scoredesk").write_bytes(project_text(project, tmp_path, compact=True))
    assert load_project(tmp_path / "p.scoredesk") == project
