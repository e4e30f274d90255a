"""All that a project saves, the changes to it, undo, and what is out of date."""
