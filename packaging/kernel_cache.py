"""Where the application keeps compiled kernels: in the user's cache, never in its own folder."""

import hashlib
from pathlib import Path

from numba.core.caching import UserWideCacheLocator


class Locator(UserWideCacheLocator):
    def get_source_stamp(self) -> bytes:
        # When frozen, numba goes by the executable. An edited plugin would then run stale code,
        # and each of the two programs would throw away what the other had compiled.
        return hashlib.sha256(Path(self._py_file).read_bytes()).digest()
