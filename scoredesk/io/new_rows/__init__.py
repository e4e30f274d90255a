"""Reading rows to be scored by a project's input schema, and writing them out."""
