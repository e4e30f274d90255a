"""Whole commands, from starting Python to its exit, with the kernels already compiled. On the small
file nearly all of that is importing pandas and numba. An export of code is slow on the large file
because it is run on every distinct cell of it, about seven million, before it is saved.
"""

import subprocess
import sys
import tempfile
from importlib import resources
from pathlib import Path

from tests.benchmarks.timing import best_time
from tests.benchmarks.window import tall_frame


def run():
    with tempfile.TemporaryDirectory() as folder:
        large = Path(folder, "large.csv")
        tall_frame().to_csv(large, index=False)
        small = resources.files("scoredesk_resources") / "samples" / "german_credit.csv"
        times = {}
        for data, target in ((small, "creditability"), (large, "bad")):
            commands = {
                "bin": ["bin", data, "--target", target, "-o", "p.scoredesk", "--force"],
                "compare": ["compare", "p.scoredesk"],
                "fit": ["fit", "p.scoredesk"],
                "evaluate": ["evaluate", "p.scoredesk"],
                "score": ["score", "p.scoredesk", data, "-o", "scored.csv"],
                **{
                    f"export` to `.{suffix}": ["export", "p.scoredesk", "-o", f"card.{suffix}"]
                    for suffix in ("sql", "py", "pmml", "xlsx", "html")
                },
                "grades --find": ["grades", "p.scoredesk", "--find"],
                "fit --method joint": ["fit", "p.scoredesk", "--name", "J", "--method", "joint"],
                "models": ["models", "p.scoredesk"],
            }
            for name, words in commands.items():

                def command(words=words):
                    line = [sys.executable, "-m", "scoredesk", *words]
                    subprocess.run(line, cwd=folder, check=True, capture_output=True)

                times.setdefault(name, []).append(f"{best_time(command, 0, least=1):.1f} s")
    for name, (little, much) in times.items():
        yield {"Command": f"`{name}`", "1,000 rows by 20": little, "1,000,000 rows by 11": much}
