"""Sessions as they happened: turns, answers and recordings."""
