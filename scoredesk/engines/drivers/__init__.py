"""One module for each engine. Each imports its library only when it is used."""
