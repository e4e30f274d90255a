"""The import preview's sample of an encoding, and data at unusual paths."""

import os
import sys

import pytest

from tests.gui.working import preview
from tests.modelling import loans


def test_an_encoding_is_shown_with_a_sample(analyst, tmp_path):
    path = tmp_path / "loans.csv"
    loans(200).assign(band="£0-£10k").to_csv(path, index=False, encoding="cp1252")
    analyst.will_answer(path)
    analyst.press("Ctrl+Shift+O")
    form = preview(analyst).form
    assert form.choices["encoding"].currentText() == "Western European (found)"
    assert (form.sample.isVisible(), form.sample.text()) == (True, "£0-£10k")
    analyst.choose(form.choices["encoding"], "Central European")
    assert preview(analyst).form.sample.text() == "Ł0-Ł10k"
    preview(analyst).reject()


def test_a_folder_of_parts_opens_as_one_table(analyst, tmp_path):
    loans(400).to_parquet(tmp_path / "loans", partition_cols=["bad"])
    analyst.window.files.open(tmp_path / "loans")
    analyst.wait_until(lambda: analyst.session)
    assert analyst.session.dataset.frame.shape == (400, 5)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has names that are not Unicode")
def test_a_name_in_latin_1(analyst, tmp_path):
    path = tmp_path / os.fsdecode(b"pr\xeats.csv")
    path.write_text(loans(400).to_csv(index=False))
    analyst.window.files.open(path, preview=True)
    analyst.wait_until(lambda: preview(analyst))
    analyst.click(preview(analyst).open_button)
    analyst.wait_until(lambda: analyst.session)
    assert analyst.project.data.path == str(path)
