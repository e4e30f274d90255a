"""The ways back from a joint card and from fixed points, and what a refit by itself logs."""

from PySide6.QtWidgets import QApplication

import scoredesk as sd
from scoredesk.gui.pages.model.card import CardTab
from scoredesk.gui.pages.model.compare import CompareTab
from scoredesk.jobs.fixed_points import fix_points
from scoredesk.model.choices import with_choices
from scoredesk.project.candidates import copy_model
from scoredesk.project.freshness import changed_since_fit
from tests.gui.editing import Hands
from tests.gui.pages.test_model_page import open_page, show
from tests.modelling import loans


def test_a_project_whose_only_model_is_joint_can_go_back_to_a_regression(analyst, tmp_path):
    page = open_page(analyst, tmp_path, loans())
    alone = analyst.project.variables["age"].binning.bins
    analyst.click(page.joint_button)
    assert list(analyst.project.candidates) == ["Joint"]
    analyst.choose(page.settings.method, "Regression")
    project = analyst.project
    assert not project.model.joint
    assert not changed_since_fit(project)
    assert project.variables["age"].binning.bins == alone
    analyst.session.undo()
    assert analyst.project.model.joint


def test_points_that_stop_the_fit_can_be_freed(analyst, tmp_path):
    page = open_page(analyst, tmp_path, loans())
    analyst.press("F5")
    points = analyst.session.card.characteristics[0].points[0]
    page.work.change("fix points", lambda project: fix_points(project, "age", 0, points + 9))
    analyst.settle()
    page.work.change("force out", lambda p: with_choices(p, force_out=["debt", "home", "noise"]))
    analyst.settle()
    assert "Free the points" in page.work.problem
    analyst.click_cell(show(analyst, page.stack.tab(CardTab)).table, (0, 0), "Points")
    analyst.press("F2")
    analyst.click(QApplication.activeModalWidget().free_button)
    assert page.work.current.names == ["age"]


def test_a_joint_refit_logs_the_recalibration_that_it_drops(analyst, tmp_path):
    loans().to_csv(tmp_path / "loans.csv", index=False)
    project = sd.new_project(tmp_path / "loans.csv", "bad").fit(method="joint")
    project.calibrate(loans(900), slope=True).save(tmp_path / "p.scoredesk")
    analyst.open(tmp_path / "p.scoredesk")
    analyst.go_to("Bins")
    hands = Hands(analyst)
    hands.show("age")
    cut = analyst.project.variables["age"].binning.bins.cuts[0]
    analyst.type_in_cell(hands.bench.table, 0, "Cut", f"{cut - 3:g}")
    assert not analyst.project.model.recalibrations
    assert analyst.project.changes[-1].action.startswith("fit model")


def test_what_differs_follows_a_setting_that_moves_no_score(analyst, tmp_path):
    page = open_page(analyst, tmp_path, loans())
    analyst.session.commit("copy model", copy_model(analyst.project, "Other"))
    pair = show(analyst, page.stack.tab(CompareTab)).pair
    analyst.click(pair.views, pair.views.tabRect(1).center())
    analyst.type(page.settings.fields["max_variables"], "2")
    assert analyst.read(pair.differences, "What") == ["Max variables"]
