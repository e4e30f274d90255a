import pandas as pd
import pytest

import scoredesk as sd
from scoredesk.gui.pages.model.cutoff import CutoffTab
from scoredesk.gui.pages.model.reject_dialog import RejectDialog
from scoredesk.gui.pages.model.rejects import RejectsTab
from tests.gui.editing import Hands
from tests.gui.menus import choose_from_menu, shown
from tests.rejects.applicants import ACCEPTS, REJECTS, applicants, inferred, one_file


def opened(analyst, project, folder):
    project.save(folder / "p.scoredesk")
    analyst.open(folder / "p.scoredesk")
    return analyst.go_to("Model")


def dialog_of(analyst):
    choose_from_menu(analyst, "Model", "Infer Rejects…")
    return shown(analyst, RejectDialog)


def infer_from(analyst, file):
    dialog = dialog_of(analyst)
    analyst.will_answer(file)
    analyst.click(dialog.choose_button)
    analyst.click(dialog.ok_button)


def tabs(page):
    return [page.tabs.tabText(at) for at in range(page.tabs.count()) if page.tabs.isTabVisible(at)]


def show_tab(analyst, page, title):
    titles = [page.tabs.tabText(at) for at in range(page.tabs.count())]
    analyst.click(page.tabs, page.tabs.tabRect(titles.index(title)).center())


def assert_card_is(analyst, expected):
    ours = sd.Project.of(analyst.project, analyst.session.dataset)
    pd.testing.assert_frame_equal(ours.card, expected.card)


@pytest.fixture
def files(tmp_path):
    ACCEPTS.to_csv(tmp_path / "accepts.csv", index=False)
    REJECTS.to_csv(tmp_path / "rejects.csv", index=False)
    return sd.new_project(tmp_path / "accepts.csv", "bad", split="100"), tmp_path / "rejects.csv"


def test_from_a_second_file_to_the_cutoff_and_back_by_undo(analyst, files, tmp_path):
    project, rejects = files
    page = opened(analyst, project.fit(), tmp_path)
    before = analyst.project
    assert "Rejects" not in tabs(page)
    dialog = dialog_of(analyst)
    assert dialog.in_data.isHidden()
    analyst.click(dialog.ok_button)
    assert dialog.problem.text == "Choose the file that holds the rejects."
    analyst.will_answer(rejects)
    analyst.click(dialog.choose_button)
    analyst.choose(dialog.method, "Parcelling")
    analyst.type(dialog.accept_rate, "55")
    analyst.settle()

    expected = inferred(method="parcelling", accept_rate=0.55)
    assert_card_is(analyst, expected)
    assert page.stack.tab(RejectsTab).isVisible()
    assert "Rejects lack 'term'" in page.notices.text + page.notices.toolTip()
    assert analyst.read(page.stack.tab(RejectsTab).table, "Accept rate")[0] == "55.0%"
    analyst.choose(page.stack.tab(RejectsTab).by, "bureau")
    rates = [f"{rate:.1%}" for rate in expected.reject_rates("bureau")["inferred_bad_rate"]]
    assert analyst.read(page.stack.tab(RejectsTab).table, "Inferred bad rate")[1:] == rates
    assert page.stack.tab(RejectsTab).by.findText("term") < 0
    assert "They lack 'term'." in page.stack.tab(RejectsTab).caption.text()
    show_tab(analyst, page, "Cut-off")
    assert "count everyone who applied" in page.stack.tab(CutoffTab).caption.text()
    assert analyst.window.size().toTuple() == (1280, 720)
    assert sum(one.after.startswith("Parcelling") for one in analyst.project.changes) == 1

    analyst.press("Ctrl+Z")
    assert analyst.project == before
    assert "Rejects" not in tabs(page)
    assert page.stack.tab(CutoffTab).caption.isHidden()
    analyst.press("Ctrl+Shift+Z")
    choose_from_menu(analyst, "Model", "Remove Reject Inference")
    assert_card_is(analyst, project.fit())


def test_rejects_in_the_same_file_as_a_new_model(analyst, tmp_path):
    frame = one_file(applicants(), "Declined")
    project = sd.new_project(frame, "bad", "bad", kind="binary", exclude="Declined", split="100")
    opened(analyst, project.fit(), tmp_path)
    dialog = dialog_of(analyst)
    for box in (dialog.marks.boxes["Declined"], dialog.as_new):
        box.setFocus()
        analyst.press("Space")
    analyst.click(dialog.ok_button)
    assert list(analyst.project.candidates) == ["Model 1", "With rejects"]
    assert analyst.project.candidates["Model 1"].inference is None
    assert_card_is(analyst, inferred())


def test_the_editor_counts_the_rejects_and_a_new_split_infers_again(analyst, files, tmp_path):
    project, rejects = files
    opened(analyst, inferred(project, rejects), tmp_path)
    analyst.go_to("Bins")
    Hands(analyst).show("bureau")
    assert analyst.page.editor.totals.sums[0, -1] == pytest.approx(len(ACCEPTS) + len(REJECTS))
    halved = sd.Project.of(analyst.project, analyst.session.dataset)
    with pytest.warns(UserWarning, match="seal"):
        analyst.session.commit("change samples", halved.set_split("50/50").project)
    page = analyst.go_to("Model")
    show_tab(analyst, page, "Rejects")
    assert "The inference is out of date" in page.placeholder.text
    analyst.click(page.placeholder.button)
    assert page.stack.tab(RejectsTab).isVisible()
    assert analyst.project.inference.base.rows == pytest.approx(len(ACCEPTS) / 2, abs=1)


def test_rejects_that_have_moved_are_named_and_can_be_chosen_again(analyst, files, tmp_path):
    project, rejects = files
    project = inferred(project, rejects)
    moved = rejects.rename(tmp_path / "declined.csv")
    page = opened(analyst, project, tmp_path)
    assert "The rejects are no longer at" in page.placeholder.text
    infer_from(analyst, moved)
    assert page.stack.tab(RejectsTab).isVisible()
    assert_card_is(analyst, project)


def test_every_score_band_is_named_wherever_the_names_fit(analyst, files, tmp_path):
    page = opened(analyst, inferred(*files), tmp_path)
    show_tab(analyst, page, "Rejects")
    chart = page.stack.tab(RejectsTab).rates
    for width in range(700, 1000, 20):
        chart.setFixedWidth(width)
        analyst.settle()
        assert len(chart.plot.getAxis("bottom")._tickLevels[0]) == len(chart.chart.x.labels)


def test_the_auto_loans(analyst, shared_data, tmp_path):
    accepts = sd.new_project(shared_data / "auto_accepts.csv", "bad", weight="weight")
    page = opened(analyst, accepts, tmp_path)
    infer_from(analyst, shared_data / "auto_rejects.csv")
    assert "Rejects lack 'loan_term', 'loan_amt'" in page.notices.text + page.notices.toolTip()
    assert "bureau_score" in analyst.project.model.names
    sd.Project.of(analyst.project, analyst.session.dataset).export(tmp_path / "report.html")
    assert "Each reject was entered twice" in (tmp_path / "report.html").read_text("utf-8")
