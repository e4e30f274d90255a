"""Reading tables, and the project file."""
