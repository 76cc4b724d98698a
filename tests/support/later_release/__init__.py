"""Migrations that stand in for a release which is yet to come."""
