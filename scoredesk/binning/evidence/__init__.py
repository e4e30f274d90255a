"""What an edit costs, and whether the bins will hold. No sealed row is ever looked at."""
