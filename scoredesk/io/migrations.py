"""Bringing the JSON of a project saved by an earlier release up to the current format.

A step works on the plain tree, never on today's classes, so it holds however those change.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

Tree: TypeAlias = dict[str, Any]

_VERSION_1_STRENGTH = {"binary": 0.02, "multiclass": 0.0025, "continuous": 0.005}


def _from_version_1(tree: Tree) -> None:
    """Version 1 drew samples by row number, rounded each bin's points on its own, read some
    files otherwise, fitted a share by least squares, and selected variables by a higher strength
    and no test of chance."""
    tree["data"].setdefault("options", {})["version_1"] = True
    tree.setdefault("split", {})["by_row_number"] = True
    if model := tree.get("model"):
        model["basis"]["split"]["by_row_number"] = True
        model["balanced_rounding"] = False
        for selection in (tree.setdefault("selection", {}), model["basis"]["selection"]):
            selection["max_chance"] = 1.0
            if model["kind"] == "continuous":
                selection["link"] = "linear"
            if selection.get("min_strength") is None:
                selection["min_strength"] = _VERSION_1_STRENGTH[model["kind"]]
        model["fit_inputs"] = model.pop("basis")
        model["selection_results"] = model.pop("verdicts", [])


_STEPS: tuple[Callable[[Tree], None], ...] = (_from_version_1,)

VERSION = len(_STEPS) + 1


def migrate(tree: Tree, version: int) -> None:
    """Change the tree of a project of this version, in place, into one of `VERSION`."""
    try:
        for step in _STEPS[version - 1 :]:
            step(tree)
    except (AttributeError, LookupError, TypeError) as error:
        raise ValueError(f"it is not laid out as version {version} was") from error
