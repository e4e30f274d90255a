"""A table's rows as a project sees them: roles, samples, the seal and profiles."""
