"""Two plugins for ScoreDesk, to copy from."""
