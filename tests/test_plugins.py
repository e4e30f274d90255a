import json
import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import scoredesk as sd
from scoredesk.registry import Registry, installed
from scoredesk.sdk import Binner, hookimpl

X, Y = np.arange(100), np.arange(100) % 3 == 0


def binner(propose, binner_id="mine"):
    members = {"id": binner_id, "name": "Mine", "propose": lambda _, problem: propose(problem)}
    return type("Mine", (Binner,), members)()


def plugin(*binners):
    class Plugin:
        @hookimpl
        def scoredesk_binners(self):
            return binners

    return Plugin


@pytest.fixture
def install(monkeypatch):
    return lambda propose: monkeypatch.setitem(installed().binners, "mine", binner(propose))


def test_cuts_are_sorted_shortened_and_cleared_of_repeats(install):
    install(lambda _: [59.5, 19.01, 19.9, -4, 1e9])
    assert sd.bin_variable(X, Y, binner="mine").cuts == [20, 60]


@pytest.mark.parametrize(
    ("propose", "cause"),
    [
        (lambda _: 1 / 0, "failed. ZeroDivisionError"),
        (lambda _: sys.exit(1), "failed. SystemExit"),
        (lambda problem: problem.values.sort(), "read-only"),
        (lambda _: None, "returned None, not a list of numbers"),
        (lambda _: ["a"], "not a list of numbers"),
        (lambda _: [np.nan], "not a list of numbers"),
        (lambda _: [[1], [2, 3]], "not a list of numbers"),
        (lambda problem: problem.values, "made 100 bins; the most is 8"),
    ],
)
def test_a_binner_that_raises_or_returns_nonsense_is_named(install, propose, cause):
    install(propose)
    with pytest.raises(sd.ScoreDeskError, match=f"The binner 'mine'.*{cause}"):
        sd.bin_variable(X, Y, binner="mine")


def test_one_failing_variable_does_not_stop_the_rest(install):
    install(lambda problem: [1 / (problem.size - 7)])
    frame = pd.DataFrame({"a": X % 5, "b": X % 7, "c": X % 11, "y": Y})
    with pytest.warns(UserWarning, match="'b' is not binned.*ZeroDivisionError"):
        assert list(sd.bin_frame(frame, "y", binner="mine")) == ["a", "c"]


def test_broken_plugins_are_listed_and_harm_no_other():
    registry = Registry()
    first = binner(list)
    registry.load("good", plugin(first))
    registry.load("import", lambda: __import__("no_such_module"))
    registry.load("clash", plugin(binner(list)))
    registry.load("class", plugin(Binner))
    registry.load("empty", SimpleNamespace)
    registry.load("later", plugin(binner(list, "later")))
    assert list(registry.binners) == ["mine", "later"]
    assert registry.binner("mine") is first
    causes = {failure.origin: failure.cause for failure in registry.failures}
    assert list(causes) == ["import", "clash", "class", "empty"]
    assert causes["clash"] == "The id 'mine' is taken by good."


def test_the_documented_binner_works_as_an_installed_package(tmp_path, doc_examples, sample_path):
    (tmp_path / "round_binner.py").write_text(doc_examples("plugins.md")[0])
    record = tmp_path / "round_binner-1.0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: round-binner\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text("[scoredesk]\nround = round_binner\nbad = nowhere\n")
    arguments = ["--target", "creditability", "--binner", "round", "--option", "step=12", "--json"]
    done = subprocess.run(
        [sys.executable, "-m", "scoredesk", "bin", sample_path, *arguments],
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
        check=True,
    )
    (duration,) = (v for v in json.loads(done.stdout)["variables"] if v["name"].startswith("dur"))
    assert duration["cuts"] == [12, 24, 35]  # no loan lasts 35 months, and 34 to 36 is one gap
    assert "nowhere failed to load" in done.stderr
