import inspect
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import scoredesk as sd
from scoredesk.plugin_host.declarations import check_declaration
from scoredesk.plugin_host.registry import Registry, installed
from scoredesk.sdk import Binner, Evaluator, Kind, Option, Proposal, hookimpl

X, Y = np.arange(100), np.arange(100) % 3 == 0


def binner(propose, binner_id="mine"):
    members = {"id": binner_id, "name": "Mine", "propose": lambda _, problem: propose(problem)}
    return type("Mine", (Binner,), members | {"__module__": __name__})()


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


@pytest.mark.parametrize("form", [tuple, set, iter, pd.Series, pd.Index, np.float32, Proposal])
def test_cuts_are_taken_in_any_obvious_form(install, form):
    install(lambda _: form([20, np.int8(60)]))
    assert sd.bin_variable(X, Y, binner="mine").cuts == [20, 60]


@pytest.mark.parametrize(
    ("propose", "cause"),
    [
        (lambda _: 1 / 0, r"failed. ZeroDivisionError.*\(test_declarations.py, line \d+\)"),
        (lambda problem: problem.values > 5, "not a list of numbers"),
        (lambda _: Proposal([5], "up"), "'up' as the trend"),
        (lambda _: sys.exit(1), "failed. SystemExit"),
        (lambda problem: problem.values.sort(), "read-only"),
        (lambda _: None, "returned None as the cuts, not a list of numbers"),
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


def test_a_method_that_lacks_an_option_is_told_so(install, monkeypatch):
    install(list)
    monkeypatch.setattr(installed().binner("mine"), "options", (Option("step", 1, "Step"),))
    with pytest.raises(sd.ScoreDeskError, match=r"'step' \(test_decl.*parameters of `propose`"):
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
    assert causes["class"].endswith("Return an object: [Binner()].")
    assert causes["clash"] == "The id 'mine' is taken by good."


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"id": "My Binner"}, "An id is lower-case"),
        ({"id": None}, "An id is lower-case"),
        ({"name": ""}, "needs a name"),
        ({"description": None}, "text as its description"),
        ({"options": Option("a", 1, "A")}, "mind the comma"),
        ({"options": (Option("a", 1, "A"),) * 2}, "cannot call an option 'a'"),
        ({"__hash__": None}, "must be hashable"),
    ],
)
def test_a_faulty_declaration_is_refused_at_loading(members, cause):
    registry = Registry()
    registry.load("faulty", plugin(type("Faulty", (type(binner(list)),), members)()))
    assert not registry.binners
    assert cause in registry.failures[0].cause


@pytest.mark.parametrize(
    ("declare", "cause"),
    [
        (lambda: Option("Least gain", 1.0, "A"), "needs a name like"),
        (lambda: Option("a", None, "A"), "must be a bool, int, float or str"),
        (lambda: Option("a", 0, "A", low=1), "must be a whole number from 1"),
        (lambda: Option("a", "x", "A", choices=("y",)), "must be one of 'y'"),
        (lambda: Option("a", 1, "A", choices=(1, 2)), "must be text"),
    ],
)
def test_a_faulty_option_is_refused(declare, cause):
    with pytest.raises(sd.ScoreDeskError, match=cause):
        declare()


@pytest.mark.parametrize(
    ("base", "calls"),
    [(Binner, (sd.bin_variable, sd.bin_frame)), (Evaluator, (sd.evaluate, sd.compare))],
)
def test_no_option_can_be_hidden_by_a_keyword_of_the_api(base, calls):
    keywords = {name for call in calls for name in inspect.signature(call).parameters}
    for name in keywords - {"options", "beta"}:  # `beta` is passed on
        members = {"id": "a", "name": "A", "kind": Kind.BINARY, "propose": list, "evaluate": list}
        one = type("One", (base,), members | {"options": (Option(name, 1, "A"),)})()
        with pytest.raises(sd.ScoreDeskError, match="that is taken"):
            check_declaration(one, base)
