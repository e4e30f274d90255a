"""Formulas as steps so simple that every language gives the same bits for them."""
