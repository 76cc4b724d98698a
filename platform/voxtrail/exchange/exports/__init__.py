"""Datasets. Each participant becomes a record; every format is written from released records."""
