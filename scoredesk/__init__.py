"""ScoreDesk."""
