"""Files that ship with ScoreDesk."""
