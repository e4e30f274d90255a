"""Writers for SQL, Python, PMML, Excel and HTML. They render; they compute no statistic."""
