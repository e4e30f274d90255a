"""Where rejects come from, how they are read, and how a project finds them again."""

import json
import pickle
import re
import shlex
import shutil

import numpy as np
import pandas as pd
import pytest

import scoredesk as sd
from scoredesk.cli import main
from tests.conftest import ROOT
from tests.rejects.applicants import (
    ACCEPTS,
    REJECTS,
    accepts_only,
    applicants,
    inferred,
    notices,
    one_file,
    quietly,
    rows_of,
)


def assert_same_card(one, other):
    pd.testing.assert_frame_equal(one.card, other.card)


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "work"
    folder.mkdir()
    ACCEPTS.to_csv(folder / "accepts.csv", index=False)
    REJECTS.to_csv(folder / "rejects.csv", index=False)
    sd.new_project(folder / "accepts.csv", "bad", split="100").save(folder / "p.scoredesk")
    return folder


@pytest.mark.parametrize(
    ("mark", "where"), [("Declined", {"values": "declined"}), (None, {"blank": True})]
)
def test_one_file_gives_the_card_of_two(mark, where):
    project = sd.new_project(one_file(applicants(), mark), "bad", "bad", kind="binary", split="100")
    assert_same_card(inferred(project, None, **where), inferred())


def test_a_file_is_read_by_the_projects_schema(tmp_path):
    """Alone, the file would read 1.250 as a fraction, 01 as a number and RENT as a new level."""

    def written(frame, name, **changed):
        euros = (1000 + 500 * frame["debt"]).round().clip(upper=9999).map("{:,.0f}".format)
        cells = frame.assign(debt=euros.str.replace(",", "."), **changed)
        cells.to_csv(tmp_path / name, index=False, sep=";", decimal=",")
        return tmp_path / name

    def coded(frame):
        return frame["home"].map({"own": "01", "rent": "02", "other": "03"})

    accepts = written(ACCEPTS, "a.csv", code=coded(ACCEPTS))
    project = sd.new_project(accepts, "bad", split="100", decimal=",")
    rejects = REJECTS.drop(columns="term").rename(columns={"bureau": "Bureau"})
    file = written(rejects, "r.csv", home=rejects["home"].str.upper(), code=coded(rejects).str[1])
    read = rows_of(inferred(project, file)).rejects.table.frame
    np.testing.assert_allclose(read["debt"], (1000 + 500 * REJECTS["debt"]).round())
    assert list(read["home"]) == list(REJECTS["home"])
    assert list(read["code"]) == list(coded(REJECTS))
    assert list(read["bureau"]) == list(REJECTS["bureau"])


def test_a_column_in_another_unit_is_asked_about():
    with pytest.raises(sd.ScoreDeskError, match="'debt' seems to be in another unit"):
        accepts_only().infer_rejects(REJECTS.assign(debt=100 * REJECTS["debt"]))


def test_formulas_and_exclusions_apply_to_rejects():
    def with_ratio(frame):
        return frame[frame["home"] != "other"].assign(ratio=frame["debt"] / frame["bureau"])

    project = accepts_only().derive("ratio", "debt / bureau").exclude_rows("home = 'other'")
    project = quietly(project.exclude_rows, "term IS NULL")  # which would be every reject
    plain = sd.new_project(with_ratio(ACCEPTS), "bad", split="100")
    assert_same_card(
        inferred(project.force_in("ratio")), inferred(plain.force_in("ratio"), with_ratio(REJECTS))
    )


def test_a_derived_target_finds_rejects_in_either_place():
    accepts = ACCEPTS.assign(dpd=100 * ACCEPTS["bad"] + ACCEPTS.index % 20).drop(columns="bad")
    apart, together = (
        sd.new_project(frame, "late", event_when="dpd >= 90", split="100")
        for frame in (accepts, pd.concat([accepts, REJECTS]))
    )
    assert_same_card(inferred(apart), inferred())
    assert_same_card(inferred(together, None, blank=True), inferred())


def test_rejects_keep_their_own_weights_or_counts():
    times = 1 + REJECTS.index % 3
    spelt_out = inferred(rejects=REJECTS.loc[REJECTS.index.repeat(times)])
    for kind in ("sampling", "counts"):
        project = sd.new_project(
            ACCEPTS.assign(w=1), "bad", weight="w", weight_kind=kind, split="100"
        )
        found = inferred(project, REJECTS.assign(w=times))
        pd.testing.assert_frame_equal(found.reject_rates(), spelt_out.reject_rates())
        assert ("give the true rate" in notices(inferred(project))) == (kind == "sampling")


def test_a_saved_project_finds_its_rejects_after_a_move(folder, tmp_path):
    project = inferred(sd.open_project(folder / "p.scoredesk"), folder / "rejects.csv")
    project.save()
    opened = sd.open_project(shutil.move(folder, tmp_path / "moved") / "p.scoredesk")
    assert not opened.out_of_date
    assert opened.project.inference == project.project.inference
    pd.testing.assert_frame_equal(opened.reject_rates(), project.reject_rates())
    assert_same_card(quietly(opened.fit), inferred())


@pytest.mark.parametrize(("lost", "said"), [(False, "has changed since"), (True, "no longer at")])
def test_changed_or_lost_rejects_are_named_and_the_card_still_scores(folder, lost, said):
    inferred(sd.open_project(folder / "p.scoredesk"), folder / "rejects.csv").save()
    (folder / "rejects.csv").unlink()
    if not lost:
        REJECTS[1:].to_csv(folder / "rejects.csv", index=False)
    opened = sd.open_project(folder / "p.scoredesk")
    with pytest.raises(sd.ScoreDeskError, match=said):
        opened.fit()
    pd.testing.assert_frame_equal(opened.score(ACCEPTS), inferred().score(ACCEPTS))
    assert_same_card(opened.remove_inference().fit(), accepts_only().fit())
    assert_same_card(inferred(opened, REJECTS), inferred())


def test_a_frame_of_rejects_is_saved_beside_the_project_and_travels_with_it(tmp_path):
    odd = REJECTS.assign(
        home=REJECTS["home"].astype("category"),
        debt=REJECTS["debt"].astype("float32"),
        bureau=REJECTS["bureau"].astype(object).mask(REJECTS.index == 0, "No hit"),
        day=np.datetime64("2020-01-01", "s"),
        flag=True,
    )
    project = inferred(rejects=odd)
    project.save(tmp_path / "p.scoredesk")
    copies = sd.open_project(tmp_path / "p.scoredesk"), pickle.loads(pickle.dumps(project))
    for copy in (*copies, project.recount(ACCEPTS)):
        pd.testing.assert_frame_equal(copy.reject_rates(), project.reject_rates())


def test_it_is_logged_and_can_be_changed_and_removed():
    first = inferred(factor=3, reason="Bureau study")
    second = inferred(first, None, method="parcelling")
    assert_same_card(second, inferred(method="parcelling"))
    removed = second.remove_inference()
    assert "reject inference has changed" in removed.out_of_date
    assert removed.project.rejects is None
    assert_same_card(removed.fit(), accepts_only().fit())
    log = removed.changes.query("variable == '' and before != ''")
    assert [text.split(";")[0] for text in log["after"]] == [
        "Fuzzy augmentation, odds factor 3",
        "Parcelling, odds factor 2, seed 1",
        "no reject inference",
    ]
    assert log["reason"].iloc[0] == "Bureau study"


def test_a_joint_card_learns_from_rejects_too():
    before = accepts_only().fit(method="joint", force_out=["term"])
    after = inferred(before, factor=3)
    assert after.project.model.joint
    everyone, table = pd.concat([ACCEPTS, REJECTS]), after.reject_rates()
    weights = table["accepts"] + table["rejects"]
    expected = np.average(table["combined_bad_rate"], weights=weights)
    assert after.score(everyone)["probability"].mean() == pytest.approx(expected, abs=0.005)
    assert before.score(everyone)["probability"].mean() < expected - 0.03
    assert_same_card(inferred(after, None, factor=3), after)


@pytest.mark.parametrize(
    ("rejects", "choices", "said"),
    [
        (None, {}, "Say where the rejects are"),
        (None, {"blank": True}, "There are no rejects"),
        (None, {"values": 1}, "is the bad outcome"),
        (None, {"values": "Declined"}, "Declined"),
        (REJECTS, {"blank": True}, "not from both"),
        (REJECTS, {"method": "fuzy"}, "fuzzy"),
        (REJECTS, {"factor": 0}, "odds factor is from"),
        (REJECTS, {"accept_rate": 70}, "such as 0.7"),
        (REJECTS, {"cutoff": 500}, "has no cut-off score"),
        (REJECTS, {"keep": "trem"}, "term"),
        (ACCEPTS, {}, "Rejects have no outcome"),
        (REJECTS.add_prefix("x"), {}, "none of the project's columns"),
        (REJECTS[["app_id"]], {}, "cannot be scored. They lack 'bureau'"),
        ("absent.csv", {}, "absent.csv"),
    ],
)
def test_mistakes_are_named(rejects, choices, said):
    with pytest.raises(sd.ScoreDeskError, match=said):
        accepts_only().infer_rejects(rejects, **choices)


def test_only_a_binary_target_has_rejects():
    with pytest.raises(sd.ScoreDeskError, match="needs a binary target"):
        sd.new_project(ACCEPTS, "debt").infer_rejects(REJECTS)


def test_the_command_infers_for_one_model_and_leaves_the_other(folder, capsys):
    path = str(folder / "p.scoredesk")
    assert main(["fit", path]) == 0
    capsys.readouterr()
    flags = ["--name", "All", "--factor", "3", "--accept-rate", "0.5", "--json"]
    assert main(["infer", path, str(folder / "rejects.csv"), *flags]) == 0
    out, err = capsys.readouterr()
    expected = inferred(factor=3, accept_rate=0.5)
    rates = [band["inferred_bad_rate"] for band in json.loads(out)["bands"]]
    np.testing.assert_allclose(rates, expected.reject_rates()["inferred_bad_rate"])
    assert "Rejects lack 'term'" in err
    opened = sd.open_project(path)
    assert_same_card(opened.open_model("All"), expected)
    assert_same_card(opened.open_model("Model 1"), accepts_only().fit())
    assert main(["infer", path, "--name", "All", "--method", "cutoff"]) == 0
    assert "Inferred bad rate" in capsys.readouterr().out
    assert main(["infer", path, "--name", "All", "--remove"]) == 0
    assert_same_card(sd.open_project(path).open_model("All"), accepts_only().fit())


@pytest.mark.parametrize("with_data", [True, False])
def test_the_reports_explain_it(folder, with_data):
    project = sd.open_project(folder / "p.scoredesk")
    project = inferred(project, folder / "rejects.csv", method="parcelling", accept_rate=0.5)
    project.save()
    if not with_data:
        (folder / "accepts.csv").unlink()
    for name in ("r.html", "r.xlsx"):
        quietly(sd.open_project(folder / "p.scoredesk").export, folder / name)
    page = (folder / "r.html").read_text(encoding="utf-8")
    for said in ("drawn by lot, with seed 1", "accept rate of 50%", "Kept off both cards"):
        assert said in page
    assert ("These figures count everyone who applied" in page) == with_data
    sheet = pd.read_excel(folder / "r.xlsx", "Reject inference", header=None, engine="openpyxl")
    assert sheet.isin(["The accepts-only card"]).any().any()
    first = project.reject_rates()["inferred_bad_rate"].iloc[0]
    numbers = sheet.apply(pd.to_numeric, errors="coerce").to_numpy(float)
    assert np.isclose(numbers, first).any() == with_data


def test_the_manuals_examples(folder, monkeypatch, doc_examples):
    monkeypatch.chdir(folder)
    page = (ROOT / "docs" / "reject-inference.md").read_text(encoding="utf-8")
    for line in re.search(r"```sh\n(.*?)```", page, re.DOTALL)[1].splitlines():
        assert main(shlex.split(line)[1:]) == 0, line
    names = {}
    quietly(exec, *doc_examples("reject-inference.md"), names)
    assert_same_card(names["project"], sd.open_project("loans.scoredesk").open_model("Model 1"))
