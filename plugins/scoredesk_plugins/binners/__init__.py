"""The built-in binners."""
