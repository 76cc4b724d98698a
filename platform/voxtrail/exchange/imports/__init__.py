"""Bringing what a file says into a study: first a plan, then all of it or nothing."""
