"""Studies, their participants and the one permission gate."""
