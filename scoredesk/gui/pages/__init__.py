"""A folder for each page, in the order of the work: data, bins, model, evaluate, export."""
