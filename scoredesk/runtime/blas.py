"""Keeping the linear algebra library to one thread: on small blocks its own only get in the way.

On a busy machine, a fit of 40 variables on 100,000 rows took 0.1 s with one thread, and from 0.2
to 0.9 s without the limit.
"""

from functools import cache

from threadpoolctl import ThreadpoolController

from scoredesk.runtime.shared_setting import SharedSetting

_controller = cache(ThreadpoolController)

one_blas_thread = SharedSetting(lambda: _controller().limit(limits=1, user_api="blas")).held
