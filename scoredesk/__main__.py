"""`python -m scoredesk` is the `scoredesk` command."""

import sys

# `-m` puts the current folder first on the path, where a file could stand in for a library.
if not sys.flags.safe_path:
    del sys.path[0]

from scoredesk.cli import main

raise SystemExit(main())
