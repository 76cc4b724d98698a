"""Writes: each checks permission, changes data and audits, in one transaction."""
