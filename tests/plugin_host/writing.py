"""The text of small plugins."""

from pathlib import Path

import psutil

EXAMPLE = Path(__file__).resolve().parents[2] / "plugins" / "example"


def binner_text(binner_id="mine", cuts="[30]", options="()", before=""):
    return f"""{before}
from scoredesk.sdk import Binner, Option, hookimpl

class Mine(Binner):
    id = name = {binner_id!r}
    options = {options}
    supervised = False

    def propose(self, problem, **options):
        return {cuts}

@hookimpl
def scoredesk_binners():
    return [Mine()]
"""


def evaluator_text(result, options="()", before=""):
    return f"""{before}
import numpy as np
import pandas as pd
from scoredesk.sdk import *

def cut_at(value, move=None):
    flagged = Figure("flagged", "Flagged").of(100 * value)
    matrix = Table("matrix", "Matrix", ["Rows", "Share"], [["Flagged", value]])
    threshold = Threshold(value, "chance", "", matrix, [flagged], {{}}, move or cut_at)
    return Evaluation([flagged], tables=[matrix], threshold=threshold)

class Mine(Evaluator):
    id = name = "mine"
    kind = Kind.BINARY
    options = {options}

    def evaluate(self, predictions, **options):
        return {result}

@hookimpl
def scoredesk_evaluators():
    return [Mine()]
"""


def write_package(folder, module, text):
    """A package as an installer leaves it."""
    record = folder / f"{module}-1.0.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text(f"Name: {module}\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text(f"[scoredesk]\n{module} = {module}\n")
    (folder / f"{module}.py").write_text(text)


def plugin_processes():
    children = (one for one in psutil.Process().children() if one.status() != psutil.STATUS_ZOMBIE)
    return [one for one in children if "scoredesk.plugin_host.serving" in one.cmdline()]
