"""Judging predictions: from arrays, from columns, from a project, and across folds."""
