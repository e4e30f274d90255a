"""The language of derived variables and conditions: SQL expressions on one row."""
