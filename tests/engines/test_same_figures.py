"""A model's figures from an engine's counts, against a frame's on the same rows."""

from dataclasses import fields, is_dataclass

import numpy as np
import pytest

from scoredesk.core.samples import Sample
from scoredesk.model.diagnostics import diagnose_model
from tests.engines.accounts import accounts, pair, with_model_of

CARDS = {
    "plain": {"split": "60/20/20"},
    "weights": {"weight": "weight", "split": "60/20/20", "exclude_rows": ["age < 25"]},
    "indeterminate": {
        "target": "state",
        "event": "default",
        "exclude": "late",
        "split": "60/20/20",
    },
}


def fitted(folder, **set_up):
    """The engine's project, then the frame's."""
    whole, engine = pair(accounts(), folder, **set_up)
    whole = whole.fit()
    return with_model_of(engine, whole), whole


@pytest.fixture(scope="module", params=CARDS.values(), ids=CARDS)
def cards(request, tmp_path_factory):
    return fitted(tmp_path_factory.mktemp("cards"), **request.param)


def both(job, projects, *arguments, **keywords):
    return [job(one.project, one._dataset, *arguments, **keywords) for one in projects]


def assert_same(ours, theirs, at="", within=1e-9):
    """Through dataclasses, mappings and sequences, with numbers equal to rounding error."""
    if is_dataclass(theirs):
        for field in fields(theirs):
            pair = getattr(ours, field.name), getattr(theirs, field.name)
            assert_same(*pair, f"{at}.{field.name}", within)
    elif isinstance(theirs, dict):
        assert list(ours) == list(theirs), at
        for key in theirs:
            assert_same(ours[key], theirs[key], f"{at}[{key}]", within)
    elif isinstance(theirs, list | tuple):
        assert len(ours) == len(theirs), at
        for place, pair in enumerate(zip(ours, theirs, strict=True)):
            assert_same(*pair, f"{at}[{place}]", within)
    elif isinstance(theirs, np.ndarray | float):
        np.testing.assert_allclose(ours, theirs, within, within, err_msg=at)
    elif not callable(theirs):
        assert ours == theirs, at


def test_a_cards_diagnostics_are_the_frames_and_take_one_scan(cards):
    traffic = cards[0]._dataset.opened.table.engine.traffic
    before = traffic.queries
    ours, theirs = both(diagnose_model, cards)
    assert_same(ours, theirs)
    assert ours.bands[Sample.TRAINING].rows.sum() > 10_000
    assert traffic.queries - before <= 1


@pytest.mark.parametrize("target", ["loss", "state"])
def test_stability_of_an_amount_and_of_classes(tmp_path, target):
    found = both(diagnose_model, fitted(tmp_path, target=target, split="60/20/20"))
    ours, theirs = (one.stability[Sample.VALIDATION] for one in found)
    assert_same(ours.variables, theirs.variables)
    assert ours.rows == theirs.rows
    np.testing.assert_allclose(ours.score.actual.share, theirs.score.actual.share, atol=0.003)
