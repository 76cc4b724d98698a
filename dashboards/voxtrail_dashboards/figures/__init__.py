"""Plotly figures, as plain dictionaries: building `plotly.graph_objects` would take longer than
the queries do."""
