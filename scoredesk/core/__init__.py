"""Values and arithmetic. No Qt, files or plugins."""
