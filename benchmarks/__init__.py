"""Benchmarks, each run by `make bench NAME=...`."""
