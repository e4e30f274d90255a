"""Finding, loading and managing plugins."""
