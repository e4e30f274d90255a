"""A project's models set against one another, and against the incumbents in its data."""
