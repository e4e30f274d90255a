import numpy as np

import scoredesk as sd
from scoredesk.model.card import current_card
from tests.modelling import loans


def test_the_window_opens_a_fitted_estimator_with_its_card(analyst, tmp_path):
    x = loans()
    y = x.pop("bad")
    card = sd.ScorecardClassifier(variables={"age": {"cuts": [25, 40]}})
    card.fit(x, y, sample_weight=np.arange(len(x)) % 3 + 0.5)
    card.project_.save(tmp_path / "card.scoredesk")
    analyst.open(tmp_path / "card.scoredesk")
    assert analyst.project.variables["age"].current.bins.cuts == (25, 40)
    assert current_card(analyst.project).score(x).total.tolist() == card.points(x).tolist()
