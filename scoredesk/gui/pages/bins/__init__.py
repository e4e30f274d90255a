"""The Bins page."""
