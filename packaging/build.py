"""Build the self-contained application folder, dist/ScoreDesk, for the system that this runs on.

Usage: python packaging/build.py [OUTPUT_FOLDER]
"""

import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def build(output: Path) -> None:
    # A fresh environment, so that the folder holds what ScoreDesk needs and nothing else.
    with tempfile.TemporaryDirectory() as work:
        venv.create(Path(work, "env"), with_pip=True)
        python = Path(work, "env", "Scripts" if sys.platform == "win32" else "bin", "python")
        install = ["pip", "install", "--quiet", "--no-compile", f"{ROOT}[application]"]
        freeze = ["PyInstaller", "--noconfirm", "--log-level=WARN", f"--distpath={output}"]
        for step in (install, [*freeze, str(ROOT / "packaging" / "scoredesk.spec")]):
            subprocess.run([python, "-m", *step], cwd=work, check=True)
    print(output / "ScoreDesk")


if __name__ == "__main__":
    build(Path(sys.argv[1]).resolve() if sys.argv[1:] else ROOT / "dist")
