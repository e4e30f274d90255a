"""Screening, selection and regression; the card, its cut-off and scoring."""
