"""`python -m scoredesk` is the `scoredesk` command."""

from scoredesk.cli import main

raise SystemExit(main())
