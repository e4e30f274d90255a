"""How long the tests that repeat at random go on."""

import os

FULL_RUNS = os.environ.get("SCOREDESK_FULL_RUNS") == "1"
