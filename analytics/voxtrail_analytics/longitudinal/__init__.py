"""Detection and change from each person's history of sessions, and their evaluation."""
