"""A model's figures from an engine's counts, against a frame's on the same rows."""

import json
from dataclasses import fields, is_dataclass, replace

import numpy as np
import pytest

import scoredesk as sd
from scoredesk import sdk
from scoredesk.cli import main
from scoredesk.core.samples import Sample
from scoredesk.evaluation.by_sample import evaluate_project
from scoredesk.evaluation.cases import Columns
from scoredesk.evaluation.contest.verdict import compare_models
from scoredesk.evaluation.evaluator_run import EvaluatorRun
from scoredesk.model.diagnostics import diagnose_model
from scoredesk.plugin_host.registry import installed
from tests.engines.accounts import accounts, as_parts, pair, with_model_of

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


def fitted(folder, frame=None, **set_up):
    """The engine's project, then the frame's."""
    whole, engine = pair(accounts() if frame is None else frame, folder, **set_up)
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


def test_a_cards_evaluation_is_the_frames(cards):
    ours, theirs = both(evaluate_project, cards)
    # The interval's small-sample correction takes each score's rows to weigh alike.
    assert_same(ours, theirs, within=1e-5 if cards[1].project.weight else 1e-9)


class Brier(sdk.Evaluator):
    id, name, kind = "brier", "Brier", sdk.Kind.BINARY

    def evaluate(self, predictions, **options):
        actual = predictions.actual
        mean = np.average((predictions.predicted - actual.y) ** 2, weights=actual.weights)
        return sdk.Evaluation((sdk.Figure("brier", "Brier").of(mean),))


def test_an_evaluator_that_knows_only_weights_is_right(cards):
    assert_same(*both(evaluate_project, cards, EvaluatorRun(Brier())))


def test_groups_widen_the_interval_about_as_much(tmp_path):
    frame = (
        accounts(10_000).loc[np.arange(10_000).repeat(3)].assign(account_id=np.arange(30_000) // 3)
    )
    found = both(
        evaluate_project, fitted(tmp_path, frame.reset_index(drop=True), group="account_id")
    )
    ours, theirs = (one.entries[0].evaluation for one in found)
    reach = [one.metric("auc_high").value - one.metric("auc").value for one in (ours, theirs)]
    assert reach[0] == pytest.approx(reach[1], rel=0.05)


@pytest.mark.parametrize("weighing", ["", "--weight weight", "--weight noise --weight-kind counts"])
def test_a_tables_own_predictions_need_no_project(tmp_path, capsys, monkeypatch, weighing):
    monkeypatch.setattr("scoredesk.engines.opening.SAMPLE_ROWS", 4000)
    folder, found = as_parts(accounts(), tmp_path / "parts"), []
    flags = f"--actual bad --predicted use --predicted age --skip-blanks --json {weighing}"
    for engine in (["--engine", "duckdb"], []):
        assert main(["evaluate", str(folder), *flags.split(), *engine]) == 0
        found.append(json.loads(capsys.readouterr().out))
    assert_same(*([one["results"], one["tests"]] for one in found), within=1e-5)


def test_columns_with_blanks_and_codes_leave_the_same_rows_out(tmp_path):
    projects = fitted(tmp_path, special={"bureau": [-9]}, split="60/20/20")
    columns = Columns(("bureau", "use"), ("bureau",), skip_blanks=True)
    ours, theirs = both(evaluate_project, projects, columns=columns)
    assert len(theirs.tests.rows) == 6
    assert_same(ours, theirs)


def test_a_contest_and_its_swap_sets_are_the_frames(tmp_path):
    whole, engine = pair(
        accounts(), tmp_path, special={"bureau": [-9]}, weight="weight", split="60/20/20"
    )
    whole = whole.fit().copy_model("Same").copy_model("Small").fit(max_variables=2)
    whole = whole.add_incumbent("bureau")
    projects = with_models_of(engine, whole), whole
    ours, theirs = both(compare_models, projects, installed(), folded=False)
    assert_same(ours.standings.table, theirs.standings.table, within=1e-4)
    assert ours.notes == theirs.notes
    assert len(theirs.swap_sets) == 3
    for one, other in zip(ours.swap_sets, theirs.swap_sets, strict=True):
        assert_same((one.table, one.p_value), (other.table, other.p_value))
    assert "a sample of" in " ".join(both(compare_models, projects[:1], installed())[0].notes)


def with_models_of(project, other):
    """The other's project as it stands, on this one's table."""
    data = replace(project.project.data, fingerprint=other.project.data.fingerprint)
    return sd.Project.of(replace(other.project, data=data), project._dataset)


def amounts():
    """`share` is nothing in half of the rows, `skewed` has a long tail, and `guess` predicts it."""
    frame = accounts()
    noise = np.random.default_rng(1).normal(size=(2, len(frame)))
    skewed = np.exp(frame.loss / 40 + noise[0] / 10)
    return frame.assign(
        share=((frame.loss + noise[0] - 58) / 80).clip(0, 1),
        skewed=skewed,
        guess=skewed * np.exp(noise[1] / 2),
    )


@pytest.mark.parametrize("target", ["loss", "share", "skewed", "state"])
def test_amounts_and_classes_come_close_and_say_so(tmp_path, target):
    others = [one for one in ("bad", "loss", "state", "share", "skewed", "guess") if one != target]
    projects = fitted(
        tmp_path, amounts(), target=target, ignore=others, weight="weight", split="60/20/20"
    )
    columns = Columns(("guess",) if target == "skewed" else ())
    ours, theirs = both(evaluate_project, projects, columns=columns)
    assert "fine steps" in " ".join(ours.notes)
    for one, other in zip(ours.entries, theirs.entries, strict=True):
        assert_same(one.size, other.size)
        # A column's long tail has few steps, which shows in its squared errors.
        within = {"rel": 0.02, "abs": 0.005} if one.name.startswith("guess") else {"rel": 5e-4}
        for metric in other.evaluation.metrics:
            found = one.evaluation.metric(metric.key).value
            assert found == (metric.value and pytest.approx(metric.value, **within)), metric.key
    if columns.names:
        assert_same(ours.tests, theirs.tests, within=0.05)
