"""Scoring, speech analysis and longitudinal models, as a plain library."""
