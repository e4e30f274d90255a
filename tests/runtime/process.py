"""The settings of the whole process, which a notebook must find as it left them."""

import csv
import gc
import locale
import os
import signal
import sys
import threading

import numpy as np
import pandas as pd
import pyarrow as pa
import scipy.linalg  # noqa: F401 (brings in a second linear algebra library)
from threadpoolctl import threadpool_info


def process_settings():
    blas = (one for one in threadpool_info() if one["user_api"] == "blas")
    return {
        "BLAS threads": {one["filepath"]: one["num_threads"] for one in blas},
        "collector": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count() > 0),
        "switch interval": sys.getswitchinterval(),
        "recursion limit": sys.getrecursionlimit(),
        "hooks": (sys.excepthook, threading.excepthook),
        "signals": (signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM)),
        "environment": dict(os.environ),
        "CSV limit": csv.field_size_limit(),
        "numbers' locale": locale.setlocale(locale.LC_NUMERIC),
        "NumPy": (np.geterr(), np.get_printoptions()),
        "pandas": (pd.options.compute.use_numexpr, pd.options.display.max_columns),
        "Arrow": (pa.cpu_count(), pa.default_memory_pool().backend_name),
    }
