"""Build the self-contained application folder, dist/ScoreDesk, for the system that this runs on.

Usage: python packaging/build.py [OUTPUT_FOLDER]
"""

import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# The folder takes the X libraries from this computer, and without them its window would not open.
CHECK_LIBRARIES = "from scoredesk.gui.shell import system; system.check_system_libraries('xcb')"


def build(output: Path) -> None:
    # A fresh environment, so that the folder holds what ScoreDesk needs and nothing else.
    with tempfile.TemporaryDirectory() as work:
        venv.create(Path(work, "env"), with_pip=True)
        python = Path(work, "env", "Scripts" if sys.platform == "win32" else "bin", "python")
        install = ["-m", "pip", "install", "--quiet", "--no-compile", f"{ROOT}[application]"]
        freeze = ["-m", "PyInstaller", "--noconfirm", "--log-level=WARN", f"--distpath={output}"]
        spec = str(ROOT / "packaging" / "scoredesk.spec")
        for step in (install, ["-c", CHECK_LIBRARIES], [*freeze, spec]):
            if subprocess.run([python, *step], cwd=work, check=False).returncode:
                sys.exit("The folder was not built. The cause is above.")
    print(output / "ScoreDesk")


if __name__ == "__main__":
    build(Path(sys.argv[1]).resolve() if sys.argv[1:] else ROOT / "dist")
