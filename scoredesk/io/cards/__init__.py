"""Reading a scorecard that was made elsewhere. Nothing in its file is ever run."""
