"""The exports' check on a data file's own cells."""

import numpy as np
import pyreadstat
import pytest
from openpyxl import load_workbook

from scoredesk.api.exporting import export
from scoredesk.core.freshness import current_card
from scoredesk.core.read_options import ReadOptions
from scoredesk.core.samples import Sample, Split
from scoredesk.exports.formats import FORMATS, Request
from scoredesk.storage.sources import open_source
from tests.modelling import binned, fit, loans


def on_file(path, target="bad", **setup):
    table, source = open_source(path, ReadOptions())
    project, dataset = binned(table.frame, target, source=source, **setup)
    return fit(project, dataset, entry=1, stay=1, min_strength=0), dataset


def warned(path, kind="python", **setup):
    """The notices by the column that each names."""
    done = export(*on_file(path, **setup), Request(kind), path.with_name("card"))
    return {notice.split("'")[1]: notice for notice in done.notices}


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
def test_a_clean_file_raises_no_warning(tmp_path, suffix):
    frame = loans(600).assign(flag=lambda rows: rows.bad + rows.noise > 0)
    path = tmp_path / f"data.{suffix}"
    getattr(frame, f"to_{suffix.replace('xlsx', 'excel')}")(path, index=False)
    assert warned(path) == {}


@pytest.mark.parametrize("kind", ["sql", "python", "pmml"])
def test_each_column_that_needs_cleaning_is_named(tmp_path, kind):
    frame = loans(1500)
    frame["debt"] = frame.debt.map("{:.1%}".format).replace("nan%", "")
    frame.loc[frame.index[frame.home == "rent"][:5], "home"] = " RENT"
    frame.rename(columns={"age": "age "}).to_csv(tmp_path / "data.csv", index=False)
    found = warned(tmp_path / "data.csv", kind)
    assert found.keys() == {"age", "debt", "home"}
    assert "is headed 'age '" in found["age"]
    assert "%' as 0." in found["debt"]
    assert "' RENT' as 'rent'" in found["home"]
    assert "would score differently" in " ".join((tmp_path / "card").read_text().split())


def test_a_value_of_a_sealed_row_is_never_quoted(tmp_path):
    frame, path = loans(1500), tmp_path / "data.csv"
    project, dataset = binned(frame, split=Split())
    frame = frame.astype({"age": object})
    frame.loc[dataset.division(project).rows(Sample.TEST)[0], "age"] = "$4321"
    frame.to_csv(path, index=False)
    notice = warned(path, split=Split())["age"]
    assert "4321" not in notice


def test_labelled_codes_and_lettered_missing_values_are_explained(tmp_path):
    frame, labels = loans(1500), {1: "own", 2: "rent", 3: "owner's flat"}
    frame["home"] = frame.home.map({label: code for code, label in labels.items()})
    frame["debt"] = np.where(frame.debt.isna(), "a", frame.debt.astype(object))
    pyreadstat.write_dta(
        frame,
        tmp_path / "data.dta",
        variable_value_labels={"home": labels},
        missing_user_values={"debt": ["a"]},
    )
    found = warned(tmp_path / "data.dta")
    assert found.keys() == {"home", "debt"}
    assert "2 as 'rent'" in found["home"]
    assert ".a as -999999001" in found["debt"]


def test_messy_public_loans(shared_data, tmp_path):
    project, dataset = on_file(shared_data / "lendingclub_messy_text.csv", "loan_status")
    percent, blank = sorted(export(project, dataset, Request("sql"), tmp_path / "card").notices)[
        ::-1
    ]
    assert percent.startswith("'revol_util' would score differently")
    assert "'83.70%' as 0.837" in percent
    assert blank.startswith("'emp_length'")
    assert "'n/a' as missing" in blank


def test_chinese_names_reach_every_export(shared_data, tmp_path):
    project, dataset = on_file(shared_data / "bankloan_zh_gbk.csv", "违约")
    names = current_card(project).names
    assert not any(map(str.isascii, names))
    for key, one in FORMATS.items():
        path = export(project, dataset, Request(key), tmp_path / f"评分卡{one.suffix}").path
        text = load_workbook(path).sheetnames if key == "xlsx" else path.read_text(encoding="utf-8")
        assert all(name in text for name in names)
