"""The Dash part of each page."""
