"""A company's ticker gives its rating away as surely as its name does."""

import numpy as np
import pandas as pd

import scoredesk as sd


def test_every_name_of_a_group_is_ignored_but_its_traits_are_not():
    random = np.random.default_rng(0)
    firm = np.repeat(np.arange(200), 5)
    frame = pd.DataFrame(
        {
            "name": [f"Firm {at}" for at in firm],
            "ticker": [f"T{at}" for at in random.permutation(200)[firm]],
            "capital": random.lognormal(size=200)[firm],
            "entity": random.choice(["plc", "ltd", "llp"], 200)[firm],
            "bad": random.integers(0, 2, 200)[firm],
        }
    )
    assert set(sd.new_project(frame, "bad").bins) == {"capital", "entity"}
