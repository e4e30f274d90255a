"""The text of small plugins."""

from pathlib import Path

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


def write_package(folder, module, text):
    """A package as an installer leaves it."""
    record = folder / f"{module}-1.0.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text(f"Name: {module}\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text(f"[scoredesk]\n{module} = {module}\n")
    (folder / f"{module}.py").write_text(text)
