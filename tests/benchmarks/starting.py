"""Each start is a new process, timed until its window has been painted. The yardstick imports
PySide6 and pyqtgraph and shows an empty plot. The first run has an empty compile cache, opens the
sample at once and chooses its target; its time is until the chart is drawn.

The longest stalls come while the Data and Bins pages are first built and painted, since other
threads are then still importing or compiling under the GIL.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from importlib import resources

YARDSTICK = """
import os, pyqtgraph
from PySide6.QtWidgets import QApplication
application = QApplication([])
plot = pyqtgraph.PlotWidget()
plot.show()
application.processEvents()
os._exit(0)
"""

# The real entry point, with a timer in place of the analyst.
OURS = """
import json, os, sys, time
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from scoredesk.cli import main
application, ticks, seen = QApplication(["scoredesk"]), [], {}

def look():
    ticks.append(time.time())
    (window,) = (w for w in application.topLevelWidgets() if hasattr(w, "welcome"))
    if len(sys.argv) == 1:
        application.processEvents()
        os._exit(0)
    session, page = window.session, window.workspace and window.workspace.current
    if session and "chosen" not in seen:
        seen["chosen"] = page.changes.choose_target("creditability")
    elif session and session.project.target and not hasattr(page, "bench"):
        session.page_wanted.emit("Bins")
    elif hasattr(page, "bench") and page.bench.chart.strip and not session.project.pending:
        seen.setdefault("drawn", time.time())
        if not window.tasks.running:
            seen["stall"] = max(b - a for a, b in zip(ticks, ticks[1:]))
            print(json.dumps(seen), flush=True)
            os._exit(0)

timer = QTimer(interval=2)
timer.timeout.connect(look)
timer.start()
main(sys.argv[1:])
"""


def started(*words, **environment):
    start = time.time()
    line = [sys.executable, *map(str, words)]
    done = subprocess.run(line, env=os.environ | environment, check=True, capture_output=True)
    return start, time.time() - start, done.stdout


def run():
    ours, theirs = (min(started("-c", code)[1] for _ in range(7)) for code in (OURS, YARDSTICK))
    job = f"Start to a usable window ({ours:.2f} s), over the yardstick ({theirs:.2f} s)"
    yield {"job": job, "multiple": ours / theirs, "limit": 1.3}
    sample = resources.files("scoredesk_resources") / "samples" / "german_credit.csv"
    with tempfile.TemporaryDirectory() as cache:
        for which in ("first", "second"):
            home = f"{cache}/{which}"  # or it would offer the last run's unsaved work
            start, _, output = started(
                "-c", OURS, sample, NUMBA_CACHE_DIR=cache, SCOREDESK_HOME=home
            )
            seen = json.loads(output)
            yield {
                "job": f"The {which} run: the sample's bins",
                "ours": seen["drawn"] - start,
                "limit": 5,
            }
            yield {"job": f"The {which} run: longest stall", "ours": seen["stall"], "limit": 0.1}
