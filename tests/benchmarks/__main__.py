"""Run the benchmarks, or those named, and write their sections of docs/performance.md.

A benchmark's docstring is its section's method. Its `run` yields rows of one of three shapes:
job, ours, peer, peer_seconds and target; job, a limit, and ours or a multiple; or any other cells.
"""

import multiprocessing
import os
import platform
import re
import sys
import tempfile
import warnings
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module, metadata
from pathlib import Path

import psutil

PAGE = Path(__file__).resolve().parents[2] / "docs" / "performance.md"
SECTIONS = {
    "binning": "One variable",
    "wide": "Thousands of variables",
    "strength": "IV reached",
    "holdout": "Hold-out Gini of the defaults",
    "joint": "The joint card",
    "formulas": "Formulas",
    "scorecard": "Fitting and scoring",
    "rejects": "Reject inference",
    "grades": "Grades and recalibration",
    "evaluation": "Evaluation",
    "exclusions": "Exclusions",
    "monitoring": "Monitoring",
    "engines": "Data that stays where it lies",
    "reading": "Reading",
    "commands": "The command line",
    "starting": "Starting",
    "window": "The window",
    "categories": "Thousands of categories",
    "overrides": "Overrides",
}
LIBRARIES = ("numpy", "pandas", "numba", "PySide6-Essentials", "scikit-learn")
PEERS = ("optbinning", "fastbinning", "toad", "interpret-core", "lightgbm")


def introduction():
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    versions = ", ".join(f"{name} {metadata.version(name)}" for name in (*LIBRARIES, *PEERS))
    return f"""# Performance

`python -m tests.benchmarks` writes this page; it needs the `test` and `bench` extras and the public
data. Each ratio is of two jobs timed side by side in one process. A time is the least of repeated
runs after a first that warms up, unless its section says otherwise. The machine is shared, and its
speed varies about twofold. Each section is a run of its own, so compare times only within one.

Measured on {named[1] if named else platform.processor()}, {os.cpu_count()} cores, \
{psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}, \
Python {platform.python_version()}; {versions}.
"""


def duration(seconds):
    if seconds >= 999.5:
        return f"{seconds:,.0f} s"
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def cells(row):
    if "peer" in row:
        ratio = row["peer_seconds"] / row["ours"]
        return {
            "Job": row["job"],
            "Ours": duration(row["ours"]),
            "Peer": f"{row['peer']}, {duration(row['peer_seconds'])}",
            "Times quicker": f"{ratio:.{int(ratio < 20)}f}",
            "Target": f"{row['target']:g}" + ", **missed**" * (ratio < row["target"]),
        }
    if "limit" in row:
        value = float(row.get("ours") or row["multiple"])
        write = duration if "ours" in row else "{:.3g} times".format
        limit = write(row["limit"]) + ", **missed**" * (value > row["limit"])
        return {"Job": row["job"], "Ours": write(value), "Limit": limit}
    if "ours" in row:
        return {"Job": row["job"], "Time": duration(row["ours"])}
    return row


def section(name):
    warnings.simplefilter("ignore")  # the peers' own
    module = import_module(f"tests.benchmarks.{name}")
    tables = {}
    for row in map(cells, module.run()):
        print(*row.values(), sep=" | ", flush=True)
        tables.setdefault(tuple(row), []).append(row.values())
    parts = [f"## {SECTIONS[name]}", module.__doc__.strip()]
    for header, rows in tables.items():
        lines = (header, ["---"] * len(header), *rows)
        parts.append("\n".join(f"| {' | '.join(line)} |" for line in lines))
    return "\n\n".join(parts) + "\n"


def main(names):
    if unknown := set(names) - set(SECTIONS):
        sys.exit(f"There is no benchmark {unknown.pop()!r}. There are: {', '.join(SECTIONS)}.")
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(SCOREDESK_HOME=home, XDG_CONFIG_HOME=home, QT_QPA_PLATFORM="offscreen")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program has its bytecode
        for name in names or SECTIONS:
            # A process each, so that none inherits another's memory, threads or imports.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                text = process.submit(section, name).result()
            old = PAGE.read_text(encoding="utf-8") if PAGE.exists() else ""
            parts = re.split(r"\n(?=## )", old)[1:]
            by_title = {part.partition("\n")[0][3:]: part for part in (*parts, text)}
            kept = [by_title[title] for title in SECTIONS.values() if title in by_title]
            PAGE.write_text("\n".join([introduction(), *kept]), encoding="utf-8")


if __name__ == "__main__":
    # By its own name, which a new process can import.
    import_module("tests.benchmarks.__main__").main(sys.argv[1:])
