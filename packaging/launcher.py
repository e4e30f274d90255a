"""Where both programs of the application folder start."""

import multiprocessing
import os
import sys
from pathlib import Path

from scoredesk.cli import main
from scoredesk.cli.open import launch

multiprocessing.freeze_support()
os.environ["NUMBA_CACHE_LOCATOR_CLASSES"] = "kernel_cache.Locator"
if sys.platform == "linux":
    # This process has read the path already. A file manager or browser needs the system's own.
    os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG", "")
# A plugin's process is this program again, which must then find its own libraries afresh.
os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"
if sys.argv[-2:] == ["-m", "scoredesk.plugin_host.serving"]:
    from scoredesk.plugin_host.serving import serve

    serve()
sys.exit(launch() if Path(sys.executable).stem.endswith("-gui") else main())
