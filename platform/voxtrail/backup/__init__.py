"""Backing a whole installation up, and restoring it. docs/backup.md describes the format."""
