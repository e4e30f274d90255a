"""Deployed code says which model it is."""

import pytest

import scoredesk as sd
from tests.modelling import loans

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize("suffix", [".sql", ".py", ".pmml"])
def test_code_names_its_model_and_version(tmp_path, suffix):
    project = sd.new_project(loans(), "bad").fit().calibrate(rate=0.1, name="Reviewed")
    project = project.set_document(title='Cars """ --> */', version="2.1").set_champion("Reviewed")
    text = project.export(tmp_path / f"card{suffix}").path.read_text("utf-8")
    assert all(part in text for part in ("The model is 'Reviewed'", "'2.1'", "recalibrated"))
