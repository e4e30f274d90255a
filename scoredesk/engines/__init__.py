"""Counting rows where they lie: in files that DuckDB reads, in PostgreSQL, or in Spark."""
